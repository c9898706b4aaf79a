// Each subformula's truth at each step, as a tree of rows that fold.
import { fold, h } from "../dom.js";
import { count } from "../words.js";
import { gridView } from "./grid.js";

const MEANINGS = { T: "true", F: "false", "?": "open" };
/** With more, the timeline starts folded, and so do its rows off the chain of causes. */
const LONG_ROWS = 30;

export function timelineView(timeline, trace, cursor) {
  const { rows, whole } = timeline;
  const extent = whole ? count(rows.length, "subformula") : "the part round the last cause";
  const title = [h("span", { class: "heading" }, "Timeline"), h("span", { class: "hint" }, ` ${extent}`)];
  return fold(title, rows.length <= LONG_ROWS, () => truths(timeline, trace, cursor), { class: "timeline" });
}

function truths({ rows, causes }, trace, cursor) {
  const causeAt = new Map(causes.map((cause) => [cause.row, new Set(cause.steps)]));
  const lastCause = causes.at(-1).row;
  const parents = new Set(rows.map((row) => row.parent));
  const folded = new Set(rows.length > LONG_ROWS ? [...rows.keys()].filter((row) => !causeAt.has(row)) : []);
  const grid = gridView("Truth of each subformula at each step", trace, cursor);

  function line(row) {
    const { text, depth, truth } = rows[row];
    function cell(position) {
      const cause = causeAt.get(row)?.has(position);
      return {
        text: truth[position],
        label: `${MEANINGS[truth[position]]}${cause ? ", a cause" : ""}`,
        looks: { true: truth[position] === "T", cause, failure: cause && row === lastCause },
      };
    }
    function toggle() {
      if (!folded.delete(row)) folded.add(row);
      show(row);
    }
    const folding = parents.has(row) && { toggle, isOpen: !folded.has(row) };
    return { name: text, depth, longest: 1, cell, ...folding };
  }
  function show(active) {
    const isShown = [];
    for (const { parent } of rows) isShown.push(parent === null || (isShown[parent] && !folded.has(parent)));
    const shown = [...rows.keys()].filter((row) => isShown[row]);
    grid.show(shown.map(line), shown.indexOf(active));
  }
  show(lastCause);
  const open = rows.some(({ truth }) => truth.includes("?")) ? ", ? not settled by this run" : "";
  const legend = `T is true, F false${open}. Rings mark the causes, and the last is filled.`;
  return h("div", { class: "truths" }, grid.element, h("p", { class: "hint" }, legend));
}
