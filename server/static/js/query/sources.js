// Where a query can come from besides the keyboard: the menu of examples, and a file.
import { byId, h } from "../dom.js";
import { form, LANGUAGES, setQuery } from "./query.js";
import { count } from "../words.js";

const FORMATS = {
  ...{ json: "json", yaml: "yaml", yml: "yaml", smv: "smv", lts: "fsp", fsp: "fsp" },
  ...{ aig: "aiger", aag: "aiger", btor: "btor2", btor2: "btor2" },
};
const BASE64_LINE_BYTES = 75;
const NEEDS_CONVERTING = ["npz", "tra", "lab"];

/** Fills the menu. Resolves to a function that loads the first example. */
export async function offerExamples() {
  const menu = byId("examples");
  const examples = await (await fetch("page/examples")).json();
  const groups = new Map();
  for (const [name, { group, title }] of Object.entries(examples)) {
    if (!groups.has(group)) groups.set(group, menu.appendChild(h("optgroup", { label: group })));
    groups.get(group).append(h("option", { value: name }, title));
  }
  function load(name) {
    const { model, formulas, logic = "ltl" } = examples[name];
    setQuery({ model: model.text, formulas: formulas.join("\n"), logic });
    menu.value = name;
  }
  menu.addEventListener("input", (event) => {
    event.stopPropagation();
    if (menu.value) load(menu.value);
  });
  form.addEventListener("input", () => (menu.value = ""));
  return () => load(Object.keys(examples)[0]);
}

export function offerUpload() {
  const chooser = byId("file");
  byId("open-file").addEventListener("click", () => chooser.click());
  chooser.addEventListener("input", (event) => event.stopPropagation());
  chooser.addEventListener("change", async () => {
    const [file] = chooser.files;
    if (file) byId("notice").textContent = await open(file);
    chooser.value = "";
  });
}

/** Puts the file in the model's editor. Resolves to what should be said about that. */
async function open(file) {
  const extension = file.name.split(".").pop().toLowerCase();
  const limit = Number(form.dataset.maxBody);
  if (NEEDS_CONVERTING.includes(extension)) return `Turn ${file.name} into JSON first, with riata convert.`;
  if (file.size > limit) return `${file.name} is larger than the limit of ${count(limit, "byte")}.`;
  const format = FORMATS[extension] ?? "";
  const hasOwnProperties = LANGUAGES.includes(format);
  const { elements } = form;
  try {
    const bytes = new Uint8Array(await file.arrayBuffer());
    // The languages are ASCII but for their comments, so any encoding will do there.
    const text = new TextDecoder("utf-8", { fatal: !hasOwnProperties }).decode(bytes);
    const content = format === "aiger" && !/^\s*aag\s/.test(text) ? base64(bytes) : text;
    if (content.length > limit) return `As Base64, ${file.name} is larger than the limit of ${count(limit, "byte")}.`;
    elements.model.value = content;
  } catch {
    return `${file.name} is not UTF-8 text; save it as UTF-8.`;
  }
  if (hasOwnProperties && byId("examples").value) elements.formulas.value = "";
  elements.format.value = format;
  elements.target.value = "";
  form.dispatchEvent(new Event("input"));
  return `Opened ${file.name}.`;
}

function base64(bytes) {
  const lines = [];
  for (let start = 0; start < bytes.length; start += BASE64_LINE_BYTES) {
    lines.push(btoa(String.fromCharCode(...bytes.subarray(start, start + BASE64_LINE_BYTES))));
  }
  return lines.join("\n");
}
