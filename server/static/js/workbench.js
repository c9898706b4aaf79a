// What every page with a query does: hold it, keep it, link to it, and run or stop it.
import { byId, fill, h } from "./dom.js";
import { watchHealth } from "./health.js";
import { refuse, say } from "./notices.js";
import { followAddress, isLink, keepInAddress } from "./query/address.js";
import { bindControls, firstFaultyControl, form } from "./query/controls.js";
import { keepDrafts } from "./query/drafts.js";
import { offerExamples, offerFiles, offerUndo } from "./query/sources.js";
import { Store } from "./query/store.js";
import { offerThemes } from "./theme.js";

export const examples = JSON.parse(form.dataset.examples);

/** The page's store, with the draft that was kept under this name, or else the first example. */
export function openStore(name, defaults) {
  const store = new Store(defaults);
  const loadFirstExample = offerExamples(store, examples);
  if (!keepDrafts(store, name) && !isLink()) loadFirstExample();
  bindControls(store);
  return store;
}

/** `run()` and `stop()` are the buttons' work. `open` is as for `offerFiles`. */
export function startWorkbench(store, { run, stop, open }) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    run();
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    run();
  });
  form.querySelector("[type=submit]").disabled = false;
  byId("stop").addEventListener("click", stop);
  // A page that the browser keeps for Back would go on holding its workers.
  addEventListener("pagehide", () => byId("stop").hidden || stop());
  byId("copy-link").addEventListener("click", () => copyLink(store));
  store.watch(() => {
    say("");
    refuse();
  });
  offerThemes();
  offerFiles(open);
  offerUndo(store);
  watchHealth();
  followAddress(store, run);
}

/** Whether the controls allow a run. If so the query goes into the address, and if not the fault gets the focus. */
export function mayRun(store) {
  const faulty = firstFaultyControl();
  refuse();
  if (faulty) faulty.focus();
  else keepInAddress(store);
  return !faulty;
}

/** Offers Stop and Download, or takes them away. The focus then goes to the main button. */
export function showBusy(isBusy, canDownload) {
  const focused = document.activeElement;
  byId("stop").hidden = !isBusy;
  byId("download").disabled = !canDownload;
  if (focused.hidden || focused.disabled) form.querySelector("[type=submit]").focus();
}

/** The heading of the results. A screen reader speaks each change, so the same words are left alone. */
export function summarise(words, remark) {
  const heading = h("span", null, words, remark && [" ", h("span", { class: "hint" }, `(${remark})`)]);
  if (heading.textContent !== byId("summary").textContent) fill(byId("summary"), [...heading.childNodes]);
}

/** On a narrow screen the results are below the form. */
export function revealResults() {
  if (matchMedia("(max-width: 900px)").matches) byId("summary").scrollIntoView();
}

async function copyLink(store) {
  if (!keepInAddress(store)) return say("This query is too long for a link.", { isFault: true });
  try {
    await navigator.clipboard.writeText(location.href);
    say("The link is copied. It holds the whole query.");
  } catch {
    say("The link is in the address bar; copy it from there.");
  }
}
