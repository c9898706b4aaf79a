// Each subformula's truth at each step, as a grid with one stop for the Tab key.
import { button, classes, fill, h, reveal } from "../dom.js";
import { stepName } from "./rows.js";

const MEANINGS = { T: "true", F: "false", "?": "open" };

/** With `isLong`, only the rows on the chain of causes start unfolded. */
export function truthTable({ rows, causes }, { steps }, cursor, isLong) {
  const causeAt = new Map(causes.map((cause) => [cause.row, new Set(cause.steps)]));
  const lastCause = causes.at(-1).row;
  const parents = new Set(rows.map((row) => row.parent));
  const folded = new Set(isLong ? [...parents].filter((row) => row !== null && !causeAt.has(row)) : []);
  const table = h("table", {
    role: "grid",
    "aria-label": "Truth of each subformula at each step",
    onkeydown,
  });
  const box = h("div", { class: "truths" }, table);
  const heading = ["state", "action"].find((key) => key in steps[0]);
  const corner = h("td", null, h("small", null, "step"), h("div", { class: "hint" }, heading));
  let shown = [];
  let activeRow = 0;
  let firstStep = null;

  function onkeydown(event) {
    const toRow = (offset) => select(shown[shown.indexOf(activeRow) + offset] ?? activeRow, cursor.position);
    const act = {
      ArrowLeft: () => cursor.back(),
      ArrowRight: () => cursor.forward(),
      ArrowUp: () => toRow(-1),
      ArrowDown: () => toRow(1),
      Home: () => cursor.moveTo(0),
      End: () => cursor.moveTo(cursor.length - 1),
      Enter: () => toggle(activeRow),
      " ": () => toggle(activeRow),
    }[event.key];
    if (!act || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation();
    act();
    focus();
  }
  const activeCell = () => table.querySelector(`[data-row="${activeRow}"] [data-step="${cursor.position}"]`);
  const focus = () => activeCell().focus();

  function select(row, position) {
    activeRow = row;
    if (position === cursor.position) highlight();
    else cursor.moveTo(position);
    focus();
  }
  function toggle(row) {
    if (!folded.delete(row)) folded.add(row);
    activeRow = row;
    render();
    focus();
  }
  function rowHead({ text, depth }, row) {
    const state = { "aria-label": "Operands", "aria-expanded": `${!folded.has(row)}` };
    const twisty = parents.has(row)
      ? button("", () => toggle(row), { class: "twisty", tabindex: -1, ...state })
      : h("span", { class: "twisty" });
    const head = h("th", { scope: "row", title: text }, h("div", null, twisty, h("code", null, text)));
    head.style.setProperty("--depth", depth);
    return head;
  }
  function cell({ truth }, row, position) {
    const cause = causeAt.get(row)?.has(position);
    const attributes = {
      class: classes({ true: truth[position] === "T", cause, failure: cause && row === lastCause }),
      "data-step": position,
      "aria-label": `${MEANINGS[truth[position]]}${cause ? ", a cause" : ""}`,
      onclick: () => select(row, position),
    };
    return h("td", attributes, h("span", null, truth[position]));
  }
  function columnHead(position) {
    const name = stepName(steps[position]);
    const looks = classes({ looping: cursor.inLoop(position) });
    const attributes = { scope: "col", class: looks, "data-step": position, title: name };
    return h("th", attributes, h("small", null, position), h("div", null, name));
  }

  function render() {
    const { page } = cursor;
    const isShown = [];
    for (const { parent } of rows) isShown.push(parent === null || (isShown[parent] && !folded.has(parent)));
    shown = [...rows.keys()].filter((row) => isShown[row]);
    const cells = (row) => page.map((position) => cell(rows[row], row, position));
    const line = (row) => h("tr", { "data-row": row }, rowHead(rows[row], row), cells(row));
    fill(
      table,
      h("thead", null, h("tr", null, corner, page.map(columnHead))),
      h("tbody", null, shown.map(line)),
    );
    firstStep = page[0];
    highlight();
  }
  function highlight() {
    for (const marked of table.querySelectorAll(".current")) {
      marked.classList.remove("current");
      marked.removeAttribute("tabindex");
    }
    for (const marked of table.querySelectorAll(`[data-step="${cursor.position}"]`)) {
      marked.classList.add("current");
    }
    activeCell().tabIndex = 0;
    reveal(box, table.querySelector(".current"), corner.offsetWidth);
  }
  cursor.watch(() => (cursor.page[0] === firstStep ? highlight() : render()));
  const open = rows.some(({ truth }) => truth.includes("?")) ? ", ? not settled by this run" : "";
  const legend = `T is true, F false${open}. Rings mark the causes, and the last is filled. Arrow keys move, and Enter folds a row.`;
  return h("div", null, box, h("p", { class: "hint" }, legend));
}
