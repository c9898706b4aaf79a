// The results beside the form: a tally, the list of properties, and the card of the one that is chosen.
import { byId, fill, h } from "../dom.js";
import { formulaFaultView } from "../faults.js";
import { showBusy, summarise } from "../workbench.js";
import { propertyList } from "./property_list.js";
import { stateOf, tally } from "./tally.js";
import { subject } from "./verdict.js";

/** Until the user chooses a property or turns to its card, the first in the first of these states is shown. */
const NOTABLE = ["refuted", "failed", "error", "predicted", "unknown"];

/** `page` is as for `startChecking`, and `actions` are those of the list and of a card. */
export function resultsPane(store, checks, page, formulasEditor, actions) {
  let [selected, chosen, shown] = [null, null, []];
  const state = (check) => stateOf(check, store.values, page.state);
  const list = propertyList(state, { ...actions, choose });

  /** With null, the pane chooses again. */
  function choose(check) {
    chosen = check;
    changed();
  }

  /** `check` is the only one that has changed, if that is known. */
  function changed(check) {
    const [{ all }, before] = [checks, selected];
    const kinds = Map.groupBy(all, (each) => state(each).kind);
    const notable = kinds.get(NOTABLE.find((kind) => kinds.has(kind)))?.[0];
    selected = [chosen, notable, before].find((each) => all.includes(each)) ?? all[0];
    if (check && selected === before) list.update(check, selected);
    else list.show(all, selected);
    showCard();

    const isBusy = actions.isReading() || all.some((each) => each.isBusy);
    const remark = page.remark?.(all.filter((each) => !each.isStale(store.values)));
    summarise(actions.isReading() ? "Reading the query…" : tally(kinds), remark);
    showBusy(isBusy, !isBusy && all.some(({ asked }) => asked));
  }

  /** A card keeps its own state, such as the step in view, so it is made anew only when it must be. */
  function showCard() {
    const { answers = [], activity, item, asked } = selected ?? {};
    const hasResult = selected?.hasAnswers && !item.fault;
    const wanted = [selected, activity, hasResult ? asked : item, ...answers];
    byId("stale").hidden = !(hasResult && selected.isStale(store.values));
    if (wanted.length === shown.length && wanted.every((part, index) => part === shown[index])) return;
    shown = wanted;
    const hadFocus = byId("card").contains(document.activeElement);
    fill(byId("card"), hasResult ? page.card(selected, actions) : selected && cardWithoutResult(selected));
    if (hadFocus) (byId("card").querySelector("[data-takes-focus]") ?? byId("card")).focus();
  }

  function cardWithoutResult(check) {
    const content = check.item.fault
      ? formulaFaultView(check.item, formulasEditor)
      : check.isBusy && h("p", { class: "waiting" }, state(check).words);
    return content && h("article", { class: "panel" }, subject(check.item.question), content);
  }

  for (const use of ["pointerdown", "keydown"]) byId("card").addEventListener(use, () => (chosen = selected));
  return { changed, choose };
}
