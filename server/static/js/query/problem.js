// A query about a model: its values, and the requests that they make.
import { numberIn } from "./controls.js";
import { detectFormat, holdsBase64 } from "./formats.js";

/** These names stand in links, so none may change. */
export const DEFAULTS = {
  format: "",
  model: "",
  formulas: "",
  logic: "ltl",
  engine: "auto",
  timeout: "",
  bound: "",
  states: "",
  target: "",
  main: "",
  fair: "yes",
};
/** The values besides its formula on which a verdict depends. */
const PREMISES = ["format", "model", "logic", "states", "target", "main", "fair"];

export const samePremises = (one, other) => PREMISES.every((name) => one[name] === other[name]);

/** Text that shows no format goes to the reader whose error is the most likely to help. */
export const modelFormat = ({ format, model }) =>
  format || detectFormat(model) || (model.includes("=") ? "fsp" : "yaml");

export const isBase64 = (values) => holdsBase64(modelFormat(values), values.model);

/** What every request says about the model and the options. */
export function problem(values) {
  const format = modelFormat(values);
  const model = { format, [isBase64(values) ? "base64" : "text"]: values.model };
  if (format === "fsp" && values.target) model.target = values.target;
  if (format === "smv" && values.main.trim()) model.main = values.main.trim();
  if (format === "digits" && numberIn("states")) model.states = numberIn("states");
  return {
    model,
    engine: values.engine,
    logic: format === "fsp" ? "ltl" : values.logic,
    timeout: numberIn("timeout"),
    bound: numberIn("bound"),
    fair_choice: values.fair !== "no",
  };
}

/** The formulas, each with the number of its line. */
export const formulaLines = ({ formulas }) =>
  formulas
    .split(/\r\n?|\n/)
    .map((text, index) => ({ text, line: index + 1 }))
    .filter(({ text }) => text.trim());
