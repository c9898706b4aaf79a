// What there is to check: the formulas typed, or else the model's own properties.
import { LANGUAGES } from "../query/formats.js";
import { formulaLines, modelFormat, problem, samePremises } from "../query/problem.js";

/** How each formula typed was read, with its `line` and `text`, and its `fault` if it has one. */
export function readingsOf({ model, formulas }, values) {
  // Without the model, a formula about its names cannot be read.
  if (!formulas || (model.error && LANGUAGES.includes(modelFormat(values)))) return [];
  return formulaLines(values).map((typed, index) =>
    formulas[index].error ? { ...typed, fault: formulas[index] } : { ...typed, ...formulas[index] },
  );
}

const typedIn = new WeakMap();

/** Whether the query with these values asks for this item. It need not have been read yet. */
export function isAskedBy({ request, values: earlier }, values) {
  if (!typedIn.has(values)) typedIn.set(values, new Set(formulaLines(values).map(({ text }) => text.trim())));
  const typed = typedIn.get(values);
  return samePremises(earlier, values) && (request.formula ? typed.has(request.formula.trim()) : !typed.size);
}

/**
 * Each has `question`, the members of a result that say what was asked, and the `request` that checks it.
 * By its `key` it is known again after an edit.
 */
export function itemsOf(model, readings, values) {
  const shared = problem(values);
  const item = (question, selection, more) => ({
    key: JSON.stringify(selection.formula?.trim() ?? question),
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
