// The current step in a sentence or two: what led to it, and what is new there.
import { fill, h } from "../dom.js";
import { valueText } from "../words.js";
import { differs, rowsOf } from "./rows.js";

const MOST_NAMED = 8;

export function factsView({ steps }, cursor, signals = {}) {
  const rows = rowsOf(steps, signals);
  const [inputs, variables] = ["input", "variable"].map((kind) => rows.filter((row) => row.kind === kind));
  const mentioned = new Set(signals.mentioned);
  const given = (position, among) => among.filter((row) => row.at(position) !== undefined);

  function ofValues({ position, from, following }) {
    const causes = from === null ? [] : given(from, inputs);
    const changed = from === null ? variables : variables.filter((row) => differs(row, from, position));
    const change = ({ name, at }) => `${name}: ${valueText(at(from))} → ${valueText(at(position))}`;
    // An AIGER file's own property mentions no names, and its bad state may read any input.
    const isRead = ({ name }) => (mentioned.size ? mentioned.has(name) : following === null);
    const read = given(position, inputs.filter(isRead));
    return [
      from !== null && from !== position - 1 && `, back from step ${from}`,
      causes.length > 0 && [", caused by ", listed(causes, equation(from), "causes")],
      from === null &&
        changed.length > 0 && [" starts with ", listed(changed, equation(position), "changes")],
      from !== null &&
        (changed.length ? [". Changed ", listed(changed, change, "changes")] : ". No variable changed."),
      read.length > 0 &&
        h(
          "span",
          { class: "read" },
          "The property is judged here with the inputs that follow: ",
          listed(read, equation(position)),
        ),
    ];
  }
  const element = h("p", { class: "step-facts", "aria-live": "polite" });
  cursor.watch(() =>
    fill(
      element,
      h("strong", null, `Step ${cursor.position}`),
      cursor.inLoop(cursor.position) && " (in the loop)",
      steps[cursor.position].values ? ofValues(cursor) : ofNames(steps[cursor.position]),
    ),
  );
  return element;
}

const equation = (position) => (row) => `${row.name} = ${valueText(row.at(position))}`;

const listed = (rows, text, name) =>
  h(
    "span",
    { class: name && `step-${name}` },
    rows
      .slice(0, MOST_NAMED)
      .map((row, index) => [index > 0 && " ", h("code", { class: "fact" }, text(row))]),
    rows.length > MOST_NAMED && ` and ${(rows.length - MOST_NAMED).toLocaleString("en")} more`,
  );

function ofNames({ state, action, labels, fluents }) {
  const names = (list, none) => (list.length ? h("code", null, list.join(", ")) : none);
  return [
    state !== undefined && [": state ", h("code", null, state)],
    action !== undefined && [": action ", h("code", null, action)],
    labels && [", where ", names(labels, "no label"), labels.length > 1 ? " are true" : " is true"],
    fluents?.length > 0 && ["; fluents true after it: ", names(fluents)],
  ];
}
