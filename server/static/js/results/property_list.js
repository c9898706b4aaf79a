// The list of properties: each one's state, a button that runs it alone, and which one is shown below.
import { button, byId, fill, h, reveal } from "../dom.js";
import { sign } from "./verdict.js";

const SHOWN_CHARACTERS = 300;

/** `state(check)` is `{kind, words, note}`. `actions` has `choose`, `run` and `stop`, which take a check. */
export function propertyList(state, actions) {
  const list = byId("properties");
  let rows = new Map();

  function row(check) {
    const chooser = button("", () => actions.choose(check), { class: "choose", "aria-controls": "card" });
    const runner = button("", () => (check.isBusy ? actions.stop(check) : actions.run(check)), {
      class: "small",
    });
    return { element: h("li", null, chooser, runner), chooser, runner, shown: null };
  }

  function update(check, selected) {
    const found = rows.get(check);
    const { name, formula, logic } = check.item.question;
    const { kind, words, note } = state(check);
    const shown = [check.item.key, kind, words, note, check.isBusy, check === selected].join();
    if (shown === found.shown) return;
    found.shown = shown;
    found.element.className = kind;
    fill(
      found.chooser,
      sign(kind),
      // A model may state the same text in two logics.
      !check.item.line && !name && h("span", { class: "hint logic" }, logic),
      h(
        "span",
        { class: "title" },
        name && h("strong", null, `${name} `),
        formula !== name && h("code", null, formula.slice(0, SHOWN_CHARACTERS)),
      ),
      h("span", { class: "state" }, words, note && h("span", { class: "note" }, note)),
    );
    found.chooser.setAttribute("aria-current", check === selected);
    found.runner.textContent = check.isBusy ? "Stop" : "Run";
    found.runner.ariaLabel = `${found.runner.textContent} ${name ?? formula.slice(0, SHOWN_CHARACTERS)}`;
    // Tab passes the whole list in two stops, and the arrows move within it.
    found.chooser.tabIndex = found.runner.tabIndex = check === selected ? 0 : -1;
    if (check === selected) reveal(list, found.element);
  }

  list.addEventListener("keydown", (event) => {
    const { previousElementSibling: above, nextElementSibling: below } = event.target.closest("li") ?? {};
    const moves = { ArrowUp: above, ArrowDown: below, Home: list.firstChild, End: list.lastChild };
    if (!(event.key in moves)) return;
    event.preventDefault();
    moves[event.key]?.firstChild.focus();
    moves[event.key]?.firstChild.click();
  });

  return {
    update,
    show(checks, selected) {
      const before = [...rows.keys()];
      if (before.length !== checks.length || checks.some((check, place) => check !== before[place])) {
        rows = new Map(checks.map((check) => [check, rows.get(check) ?? row(check)]));
        fill(
          list,
          [...rows.values()].map(({ element }) => element),
        );
      }
      checks.forEach((check) => update(check, selected));
    },
  };
}
