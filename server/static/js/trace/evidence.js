// Evidence to download: the files of a counterexample, and the certificate of a proof.
import { button, fill, h, save } from "../dom.js";
import { faultView } from "../faults.js";
import { post } from "../service.js";
import { sentence } from "../words.js";

const TRACE_FILES = {
  vcd: ["VCD", "A waveform, for a viewer such as GTKWave"],
  csv: ["CSV", "A table, with a row for each step"],
  aiw: ["AIGER witness", "For aigsim"],
  wit: ["BTOR2 witness", "For btorsim"],
};

/** The server has kept nothing, so it gets the run back, and replays it before it writes a file. */
export function traceDownloads({ result, evidence }, item) {
  if (!evidence) return null;
  if (evidence.note) return h("p", { class: "hint" }, sentence(`no download: ${evidence.note}`));
  const body = { ...item.request, run: evidence.run };
  const keep = (extension, file) => saveFile(result, `trace.${extension}`, file.base64);
  return runDownloads("page/trace", body, evidence.extensions, keep, item.signal);
}

/** A button for each extension, which asks `path` for that file and hands it to `keep(extension, answer)`. */
export function runDownloads(path, body, extensions, keep, signal) {
  const { status, ask } = asking();
  async function download(extension) {
    const file = await ask(path, { ...body, extension }, "Writing the file", signal);
    if (file) keep(extension, file);
  }
  const buttons = extensions.map((extension) => {
    const [label, title] = TRACE_FILES[extension];
    return button(label, () => download(extension), { title });
  });
  return controls("Download the run", h("span", { class: "hint" }, "Download as"), buttons, status);
}

/** Null unless the property is proved, and of a kind that has certificates. */
export function certificateControl({ result, certifiable }, item) {
  if (!certifiable) return null;
  const { status, ask } = asking();
  let made = null;
  async function download() {
    made ??= await ask("page/certificate", item.request, "Making and checking the certificate", item.signal);
    if (!made) return;
    saveFile(result, "certificate.aig", made.certificate);
    const title = "The model with this property alone, as the AIGER circuit that other checkers need";
    fill(
      status,
      h("span", { class: "hint" }, "It was checked without the engine that made it."),
      button("Download its circuit", () => saveFile(result, "circuit.aig", made.circuit), { title }),
    );
  }
  const title = "An AIGER witness circuit, with which another tool can confirm the proof";
  return controls("Certificate", button("Download a certificate", download, { title }), status);
}

const controls = (label, ...children) =>
  h("div", { class: "row evidence", role: "group", "aria-label": label }, children);

/** One request at a time. `ask` resolves to the answer, or to null if it failed or was cancelled. */
function asking() {
  const status = h("div", { class: "outcome", "aria-live": "polite" });
  let latest;
  async function ask(path, body, words, outer) {
    latest?.abort();
    const own = (latest = new AbortController());
    const signal = outer && !outer.aborted ? AbortSignal.any([own.signal, outer]) : own.signal;
    const opener = document.activeElement;
    fill(
      status,
      h("span", { class: "waiting" }, words),
      button("Cancel", () => own.abort()),
    );
    const answer = await post(path, body, signal).catch(() => null);
    if (own !== latest) return null;
    if (status.contains(document.activeElement)) opener.focus();
    fill(status, answer?.error && faultView(answer));
    return answer?.error ? null : answer;
  }
  return { status, ask };
}

/** The file's name starts with the property's, if it has one. */
function saveFile({ name }, ending, base64) {
  const stem = name?.replace(/[^\p{L}\p{N}_-]+/gu, "_").slice(0, 60) || "riata";
  const text = atob(base64);
  save(
    `${stem}-${ending}`,
    new Uint8Array(text.length).map((_, index) => text.charCodeAt(index)),
  );
}
