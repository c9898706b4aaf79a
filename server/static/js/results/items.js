// What there is to check: the formulas typed, or else the model's own properties.
import { LANGUAGES } from "../query/formats.js";
import { formulaLines, modelFormat, problem } from "../query/problem.js";

/** How each formula typed was read, with its `line` and `text`, and its `fault` if it has one. */
export function readingsOf({ model, formulas }, values) {
  // Without the model, a formula about its names cannot be read.
  if (!formulas || (model.error && LANGUAGES.includes(modelFormat(values)))) return [];
  return formulaLines(values).map((typed, index) =>
    formulas[index].error ? { ...typed, fault: formulas[index] } : { ...typed, ...formulas[index] },
  );
}

/** Each has `question`, the members of a result that say what was asked, and the `request` that checks it. */
export function itemsOf(model, readings, values) {
  const shared = problem(values);
  const item = (question, selection, more) => ({
    key: JSON.stringify([question.name, question.formula]),
    question,
    request: { ...shared, ...selection },
    model,
    values,
    ...more,
  });
  const typed = ({
    text,
    line,
    fault,
    name = null,
    formula = text,
    logic = shared.logic.toUpperCase(),
    length = 0,
  }) => item({ name, formula, logic, length }, { formula: text }, { line, fault });
  return readings.length ? readings.map(typed) : model.properties.map((own, index) => item(own, { index }));
}
