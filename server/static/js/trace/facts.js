// The current step in a sentence or two: what led to it, and what is new there.
import { fill, h } from "../dom.js";
import { valueText } from "../words.js";
import { differs, rowsOf } from "./rows.js";

const MOST_NAMED = 6;

export function factsView({ steps }, cursor, signals = {}) {
  const mentioned = new Set(signals.mentioned);
  const rows = rowsOf(steps, signals).sort((a, b) => mentioned.has(b.name) - mentioned.has(a.name));
  const [inputs, variables] = ["input", "variable"].map((kind) => rows.filter((row) => row.kind === kind));
  const given = (position, among) => among.filter((row) => row.at(position) !== undefined);

  function ofValues({ position, from }) {
    const causes = from === null ? [] : given(from, inputs);
    const changed = from === null ? variables : variables.filter((row) => differs(row, from, position));
    const change = ({ name, at }) => `${name}: ${valueText(at(from))} → ${valueText(at(position))}`;
    const read = given(position, inputs).filter(({ name }) => mentioned.has(name));
    return [
      from !== null && from !== position - 1 && `, back from step ${from}`,
      causes.length > 0 && [", caused by ", listed(causes, equation(from))],
      from === null && changed.length > 0 && [" starts with ", listed(changed, equation(position))],
      from !== null &&
        h("div", null, changed.length ? ["Changed ", listed(changed, change)] : "No variable changed."),
      read.length > 0 &&
        h("div", null, "Here the property reads the inputs that follow: ", listed(read, equation(position))),
    ];
  }
  const element = h("div", { class: "step-facts", "aria-live": "polite" });
  cursor.watch(() => {
    // It never shrinks, so that the tables below do not jump at each step.
    element.style.minHeight = `${element.offsetHeight}px`;
    fill(
      element,
      h("strong", null, `Step ${cursor.position}`),
      cursor.inLoop(cursor.position) && " (in the loop)",
      steps[cursor.position].values ? ofValues(cursor) : ofNames(steps[cursor.position]),
    );
  });
  return element;
}

const equation = (position) => (row) => `${row.name} = ${valueText(row.at(position))}`;

const listed = (rows, text) => [
  rows.slice(0, MOST_NAMED).map((row, index) => [index > 0 && " ", h("code", { class: "fact" }, text(row))]),
  rows.length > MOST_NAMED && ` and ${(rows.length - MOST_NAMED).toLocaleString("en")} more`,
];

function ofNames({ state, action, labels, fluents }) {
  const names = (list, none) => (list.length ? h("code", null, list.join(", ")) : none);
  return [
    state !== undefined && [": state ", h("code", null, state)],
    action !== undefined && [": action ", h("code", null, action)],
    labels && [", where ", names(labels, "no label"), labels.length > 1 ? " are true" : " is true"],
    fluents?.length > 0 && ["; fluents true after it: ", names(fluents)],
  ];
}
