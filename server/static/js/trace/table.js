// All steps of a run side by side, with a filter for the rows.
import { fill, h } from "../dom.js";
import { count, sentence, valueText } from "../words.js";
import { gridView } from "./grid.js";
import { differs, nameFilter, rowsOf } from "./rows.js";

const KINDS = {
  input: "Inputs",
  variable: "Variables",
  definition: "Definitions",
  label: "Labels",
  fluent: "Fluents",
};
/** More would push the state out of sight, and so stand below it. */
const FEW_INPUTS = 8;
const INPUTS_HINT = "An input stands between the step that reads it and the step that it causes.";

/**
 * `signals` is that of `rowsOf`, perhaps with the names `mentioned` in the property, and a `note`.
 * The filter's settings are kept in `chosen`, which a later table can take over.
 */
export function tableView(trace, cursor, signals = {}, chosen = {}) {
  const rows = rowsOf(trace.steps, signals).map((row) => measured(row, trace.steps.length));
  const mentioned = new Set(signals.mentioned);
  const grid = gridView("All steps", trace, cursor);
  const status = h("span", { class: "hint", role: "status" });

  function filter(change) {
    const { words = "", changing, relevant } = Object.assign(chosen, change);
    const matches = nameFilter(words);
    const kept = rows.filter(
      ({ name, changes }) => matches(name) && (changes || !changing) && (mentioned.has(name) || !relevant),
    );
    fill(
      status,
      kept.length < rows.length && `${kept.length.toLocaleString("en")} of ${count(rows.length, "row")}`,
    );
    const leadsOn = ({ kind, at }) => kind === "input" && at(trace.steps.length - 1) !== undefined;
    grid.show(grouped(kept, trace, cursor), 0, trace.loop !== null || kept.some(leadsOn));
  }
  filter();
  const search = h("input", {
    type: "search",
    "aria-label": "Filter by name",
    placeholder: "Filter: req *.state",
    value: chosen.words,
    oninput: () => filter({ words: search.value }),
  });
  function tick(key, words) {
    const oninput = ({ target }) => filter({ [key]: target.checked });
    return h("label", null, h("input", { type: "checkbox", checked: chosen[key], oninput }), words);
  }
  return h(
    "div",
    { class: "steps" },
    rows.length > 1 &&
      h(
        "div",
        { class: "row filters" },
        search,
        tick("changing", "Only those that change"),
        rows.some(({ name }) => mentioned.has(name)) && tick("relevant", "Only those in the property"),
        status,
      ),
    grid.element,
    rows.some(({ kind }) => kind === "input") && h("p", { class: "hint" }, INPUTS_HINT),
    signals.note && h("p", { class: "hint" }, sentence(signals.note)),
  );
}

/** With the characters of its `longest` value, and whether it ever `changes`. */
function measured(row, length) {
  let [longest, values, last] = [1, 0, undefined];
  for (let position = 0; position < length; position++) {
    const value = row.at(position);
    if (value === last || value === undefined) continue;
    [longest, values, last] = [Math.max(longest, String(value).length), values + 1, value];
  }
  return { ...row, longest, changes: values > 1 };
}

/** The grid's rows, under a heading for each kind. */
function grouped(rows, { steps, loop }, cursor) {
  const stepIn = (column) => (column < steps.length ? column : loop);

  /** It is in the column of the step that the move leads to, and drawn half a column earlier. */
  const move = (column, text, changed) => ({
    text: column > 0 && text(),
    looks: { move: true, taken: column - 1 === cursor.from, changed },
  });
  function cell(row, column) {
    const text = (position) => (row.at(position) === undefined ? "–" : valueText(row.at(position)));
    if (row.kind === "input")
      return move(column, () => text(column - 1), column > 1 && differs(row, column - 2, column - 1));
    const step = stepIn(column);
    if (step === null) return {};
    const changed = column > 0 && differs(row, column - 1, step);
    return { text: text(step), looks: { changed, true: row.at(step) === true } };
  }
  function group(kind) {
    const lines = rows
      .filter((row) => row.kind === kind)
      .map((row) => ({ ...row, class: kind, cell: (column) => cell(row, column) }));
    const moves = kind === "input" && {
      longest: `${steps.length}→${steps.length}`.length,
      cell: (column) => move(column, () => `${column - 1}→${stepIn(column) ?? ""}`),
    };
    const heading = { name: KINDS[kind], class: "group", longest: 1, cell: () => ({}), ...moves };
    return lines.length ? [heading, ...lines] : [];
  }
  const [inputs, ...others] = Object.keys(KINDS).map(group);
  return (inputs.length > FEW_INPUTS + 1 ? [...others, inputs] : [inputs, ...others]).flat();
}
