// What both pages do with the form: start it, run its query property by property, stop, link and download.
import { byId, fill, h, save } from "./dom.js";
import { toJson } from "./json.js";
import { faultView } from "./faults.js";
import { form, formulaLines, fragment, keepInAddress, problem, restoreFromAddress } from "./query/query.js";
import { showReadings } from "./query/readings.js";
import { latestOnly, post, watchHealth } from "./service.js";
import { offerExamples, offerUpload } from "./query/sources.js";
import { offerThemes } from "./theme.js";
import { count } from "./words.js";

/**
 * `page.answer(item, slot, signal, changed)` fills the slot for one property, and calls `changed(results)`
 * with what it has. `page.summary(results)` words them all, and `page.invitation` stands there before.
 */
export async function startWorkbench(page) {
  let results = [];
  let askedFor = null;
  const summarise = () =>
    (byId("summary").textContent = page.summary(results.flat()) || "Nothing was checked");

  const run = latestOnly(async (signal) => {
    askedFor = fragment();
    keepInAddress();
    results = [];
    byId("stale").hidden = true;
    setBusy(true);
    const { items = [], fault } = await properties(signal);
    const slots = items.map(({ title }) => h("article", { class: "panel waiting" }, h("code", null, title)));
    fill(byId("results"), fault ? h("article", { class: "panel" }, fault) : slots);
    for (const [index, item] of items.entries()) {
      byId("summary").textContent =
        `Checking ${index + 1} of ${count(items.length, "property", "properties")}…`;
      await page.answer(item, slots[index], signal, (found) => {
        results[index] = found;
        if (byId("stop").hidden) summarise();
      });
      if (index === 0) scrollToResults();
    }
    finish();
    if (fault) scrollToResults();
  });

  function finish() {
    setBusy(false);
    byId("results")
      .querySelectorAll(".waiting")
      .forEach((slot) => slot.remove());
    byId("download").disabled = !results.flat().length;
    summarise();
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    run();
  });
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    run();
  });
  form.addEventListener("input", () => {
    byId("stale").hidden = askedFor === null || askedFor === fragment();
    byId("notice").textContent = "";
  });
  byId("stop").addEventListener("click", () => {
    run.abort();
    finish();
    byId("summary").prepend("Stopped. ");
  });
  byId("download").addEventListener("click", () => save("riata-results.json", toJson({ results: results.flat() }, 2)));
  byId("copy-link").addEventListener("click", copyLink);
  for (const link of document.querySelectorAll("[data-keeps-query]")) {
    link.addEventListener("click", () => (link.hash = keepInAddress() ? location.hash : ""));
  }
  addEventListener("hashchange", () => restoreFromAddress() && run());

  byId("summary").textContent = page.invitation;
  offerThemes();
  offerUpload();
  watchHealth();
  showReadings(page.onModel ?? (() => {}));
  const linked = restoreFromAddress();
  if (linked) run();
  const loadFirstExample = await offerExamples();
  if (!linked && !form.elements.model.value) loadFirstExample();
}

/** The formulas typed, or else the model's own properties, each with its request; or the fault that prevents them. */
async function properties(signal) {
  const [shared, lines] = [problem(), formulaLines()];
  const answer = await post("page/outline", shared, signal);
  const { model = answer } = answer;
  if (model.error) return { fault: faultView(model, form.elements.model) };
  const typed = lines.map(({ text, line }) => ({
    title: text,
    line,
    model,
    request: { ...shared, formula: text },
  }));
  const own = model.properties.map((asked, index) => ({
    title: asked.name ?? asked.formula,
    asked,
    model,
    request: { ...shared, index },
  }));
  const items = typed.length ? typed : own;
  return items.length ? { items } : { fault: faultView({ error: "write a formula to check" }) };
}

function scrollToResults() {
  byId("summary").scrollIntoView({ block: matchMedia("(max-width: 900px)").matches ? "start" : "nearest" });
}

function setBusy(busy) {
  if (!busy && document.activeElement === byId("stop")) form.querySelector("[type=submit]").focus();
  byId("stop").hidden = !busy;
  if (!busy) return;
  byId("download").disabled = true;
  byId("summary").textContent = "Reading the model…";
  fill(byId("results"));
}

async function copyLink() {
  if (!keepInAddress()) {
    byId("notice").textContent = "This query is too long for a link.";
    return;
  }
  try {
    await navigator.clipboard.writeText(location.href);
    byId("notice").textContent = "The link is copied. It holds the whole query.";
  } catch {
    byId("notice").textContent = "The link is in the address bar; copy it from there.";
  }
}
