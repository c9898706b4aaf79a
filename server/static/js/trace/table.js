// All steps of a run side by side, with a filter for the rows.
import { classes, fill, h } from "../dom.js";
import { count, sentence, valueText } from "../words.js";
import { gridView } from "./grid.js";
import { differs, nameFilter, rowsOf, stepName } from "./rows.js";

const KINDS = {
  input: "Inputs",
  variable: "Variables",
  definition: "Definitions",
  label: "Labels",
  fluent: "Fluents",
};
// The pixels of the cells' type in trace.css. A longer value wraps, so that it is always there whole.
const [CHARACTER, LINE, PADDING] = [7.4, 16, 8];
const LONGEST_LINE = 22;
const INPUTS_HINT = "An input stands between the step that reads it and the step that it causes.";

/** `signals` is that of `rowsOf`, perhaps with the names `mentioned` in the property, and a `note`. */
export function tableView(trace, cursor, signals = {}) {
  const { steps } = trace;
  const rows = rowsOf(steps, signals).map((row) => measured(row, steps.length));
  const mentioned = new Set(signals.mentioned);
  const grid = gridView("All steps");
  const search = h("input", {
    type: "search",
    "aria-label": "Filter by name",
    placeholder: "Filter: req *.state",
  });
  const [changing, relevant] = [0, 1].map(() => h("input", { type: "checkbox" }));
  const status = h("span", { class: "hint", role: "status" });

  function filter() {
    const matches = nameFilter(search.value);
    const kept = rows.filter(
      ({ name, changes }) =>
        matches(name) && (changes || !changing.checked) && (mentioned.has(name) || !relevant.checked),
    );
    fill(
      status,
      kept.length < rows.length && `${kept.length.toLocaleString("en")} of ${count(rows.length, "row")}`,
    );
    grid.show(sheetOf(kept, trace, cursor));
  }
  filter();
  cursor.watch(() => grid.reveal(cursor.position));
  grid.element.addEventListener("click", ({ target }) => {
    const column = Number(target.closest("[data-step]")?.dataset.step);
    if (!getSelection().isCollapsed || Number.isNaN(column)) return;
    if (column < steps.length) cursor.moveTo(column);
    else cursor.moveTo(trace.loop ?? column - 1, trace.loop === null ? undefined : column - 1);
  });
  return h(
    "div",
    { class: "steps" },
    rows.length > 1 &&
      h(
        "div",
        { class: "row filters", oninput: filter },
        search,
        h("label", null, changing, "Only those that change"),
        rows.some(({ name }) => mentioned.has(name)) &&
          h("label", null, relevant, "Only those in the property"),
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

/** One more column than steps shows where the last move leads, if there is one. */
function sheetOf(rows, { steps, loop }, cursor) {
  const last = steps.length - 1;
  const most = (lengths) => lengths.reduce((a, b) => Math.max(a, b), 0);
  const hasInputs = rows.some(({ kind }) => kind === "input");
  const goesOn = loop !== null || rows.some(({ kind, at }) => kind === "input" && at(last) !== undefined);
  const longestName = most(steps.map((step) => stepName(step).length));
  const numbers = hasInputs ? `${last}→${last}` : `↩ ${last}`;
  const characters = Math.min(
    LONGEST_LINE,
    most([numbers.length, longestName, ...rows.map((row) => row.longest)]),
  );
  const heightOf = (length) => Math.ceil(length / characters) * LINE + PADDING;
  const stepIn = (column) => (column > last ? loop : column);
  const looks = (column, more) => ({
    "data-step": column,
    class: classes({ current: column === cursor.position, again: column > last, ...more }),
  });
  const rowHead = (name) => () => h("th", { scope: "row", title: name }, name);

  function stepHead(column) {
    const step = stepIn(column);
    const attributes = {
      scope: "col",
      ...looks(column, { looping: step !== null && cursor.inLoop(column) }),
    };
    if (step === null) return h("th", attributes);
    const number = h("small", null, column > last ? `↩ ${step}` : step);
    return h(
      "th",
      { ...attributes, "aria-current": column === cursor.position && "step" },
      number,
      stepName(steps[step]),
    );
  }
  /** It is in the column of the step that the move leads to, and drawn half a column earlier. */
  function moveCell(column, text, changed) {
    const taken = column - 1 === cursor.from;
    return h("td", looks(column, { move: true, taken, changed }), column > 0 && h("span", null, text()));
  }
  function cell(row, column) {
    const text = (position) => (row.at(position) === undefined ? "–" : valueText(row.at(position)));
    if (row.kind === "input")
      return moveCell(column, () => text(column - 1), column > 1 && differs(row, column - 2, column - 1));
    const step = stepIn(column);
    if (step === null) return h("td");
    const changed = column > 0 && differs(row, column - 1, step);
    return h("td", looks(column, { changed, true: row.at(step) === true }), h("span", null, text(step)));
  }
  function group([kind, title]) {
    const members = rows.filter((row) => row.kind === kind);
    const heading = {
      class: "group",
      height: LINE + PADDING,
      name: rowHead(title),
      cell: (column) =>
        kind === "input"
          ? moveCell(column, () => `${column - 1}→${stepIn(column) ?? ""}`)
          : h("td", looks(column)),
    };
    const lines = members.map((row) => ({
      class: kind,
      height: heightOf(row.longest),
      name: rowHead(row.name),
      cell: (column) => cell(row, column),
    }));
    return members.length ? [heading, ...lines] : [];
  }
  const corner = () =>
    h(
      "td",
      null,
      h("small", null, "step"),
      ["state", "action"].find((key) => key in steps[0]),
    );
  return {
    columns: steps.length + goesOn,
    width: Math.ceil(characters * CHARACTER) + 2 * PADDING,
    names: Math.ceil(most([11, ...rows.map(({ name }) => name.length)]) * CHARACTER) + 2 * PADDING,
    head: { height: LINE + heightOf(longestName) + 2, name: corner, cell: stepHead },
    rows: Object.entries(KINDS).flatMap(group),
  };
}
