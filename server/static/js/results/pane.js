// The results beside the form: a tally, the list of properties, and the card of the one that is chosen.
import { byId, fill, h } from "../dom.js";
import { faultView } from "../faults.js";
import { showBusy } from "../workbench.js";
import { count } from "../words.js";
import { propertyList } from "./property_list.js";
import { subject } from "./verdict.js";

const ACTIVITIES = { queued: "Waiting", running: "Checking", stopped: "Stopped" };
const TALLIES = {
  ...{ proved: "proved", refuted: "refuted", computed: "computed", predicted: "only predicted" },
  ...{ unknown: "unknown", error: "not read", failed: "failed", stale: "out of date", stopped: "stopped" },
  unchecked: "not checked",
};
/** Until the user chooses a property or turns to its card, the first in the first of these states is shown. */
const NOTABLE = ["refuted", "failed", "error", "predicted", "unknown"];

/** Returns `changed` for `Checks`. `page` is as for `startChecking`, and `actions` are those of a card. */
export function resultsPane(store, checks, page, actions, formulasEditor) {
  let [selected, isChosen, shown] = [null, false, []];

  function state(check) {
    const { activity, item } = check;
    if (check.isBusy) return { kind: activity, words: ACTIVITIES[activity] };
    if (item.fault) return { kind: "error", words: "Not read" };
    if (check.isStale(store.values)) return { kind: "stale", words: "Out of date" };
    const found = check.hasAnswers && page.state(check.answers);
    return found || { kind: activity ?? "unchecked", words: ACTIVITIES[activity] ?? "Not checked" };
  }
  const list = propertyList(state, {
    select,
    run: (check) => actions.run(check, () => select(check)),
    stop: actions.stop,
  });

  function select(check) {
    [selected, isChosen] = [check, true];
    changed();
  }

  function mostNotable() {
    const kinds = Map.groupBy(checks(), (check) => state(check).kind);
    return kinds.get(NOTABLE.find((kind) => kinds.has(kind)))?.[0];
  }

  function changed(check) {
    const before = selected;
    isChosen &&= checks().includes(selected);
    if (!isChosen) selected = mostNotable() ?? (checks().includes(selected) ? selected : checks()[0]);
    if (check && selected === before) list.update(check, selected);
    else list.show(checks(), selected);
    showCard();
    summarise();
  }

  /** A card keeps its own state, such as the step in view, so it is made anew only when it must be. */
  function showCard() {
    const { answers = [], activity, item, asked } = selected ?? {};
    const wanted = [selected, activity, selected?.hasAnswers ? asked : item, ...answers];
    byId("stale").hidden = !selected?.isStale(store.values);
    if (wanted.length === shown.length && wanted.every((part, index) => part === shown[index])) return;
    shown = wanted;
    const hadFocus = byId("card").contains(document.activeElement);
    fill(byId("card"), selected && card(selected));
    if (hadFocus) (byId("card").querySelector("[data-takes-focus]") ?? byId("card")).focus();
  }

  function card(check) {
    const { question, fault, line } = check.item;
    if (check.hasAnswers) return page.card(check, actions);
    const content = fault
      ? faultView({ line: 1, message: fault.error, ...fault }, formulasEditor, line)
      : check.isBusy && h("p", { class: "waiting" }, ACTIVITIES[check.activity]);
    return content && h("article", { class: "panel" }, subject(question), content);
  }

  function summarise() {
    const kinds = Map.groupBy(checks(), (check) => state(check).kind);
    const tallies = Object.keys(TALLIES).filter((kind) => kinds.has(kind));
    const open = checks().filter((check) => check.isBusy).length;
    const current = checks().filter((check) => check.hasAnswers && !check.isStale(store.values));
    const words = [
      ...tallies.map((kind) => `${kinds.get(kind).length} ${TALLIES[kind]}`),
      open && `${open} to go`,
    ];
    const isUntouched = checks().length === kinds.get("unchecked")?.length;
    const text = isUntouched
      ? `${count(checks().length, "property", "properties")} to check`
      : words.filter(Boolean).join(", ");
    const summary = [text || "Nothing to check yet", page.remark?.(current)].filter(Boolean).join("; ");
    if (byId("summary").textContent !== summary) byId("summary").textContent = summary;
    showBusy(open > 0 || actions.isReading());
    byId("download").disabled = open > 0 || actions.isReading() || !checks().some(({ asked }) => asked);
  }

  for (const use of ["pointerdown", "keydown"]) byId("card").addEventListener(use, () => (isChosen = true));
  return { changed, forgetChoice: () => (isChosen = false) };
}
