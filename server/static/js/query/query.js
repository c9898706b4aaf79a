// The query in the form: reading it, setting it, and keeping it in a link.
import { byId, h } from "../dom.js";

export const form = byId("query");
const fields = form.elements;
const DEFAULTS = {
  format: "",
  model: "",
  formulas: "",
  logic: "ltl",
  engine: "auto",
  timeout: "",
  states: "",
  target: "",
  fair: "yes",
};
/** The formats whose models have properties of their own. */
export const LANGUAGES = ["smv", "fsp", "aiger", "btor2"];
const LINK_VERSION = "1";
const LONGEST_LINK = 1_000_000;

const current = (name) => (name === "fair" ? (fields.fair.checked ? "yes" : "no") : fields[name].value);

/** Fields that `values` lacks go back to their defaults. */
export function setQuery(values) {
  const { fair, ...others } = { ...DEFAULTS, ...values };
  if (others.target) fields.target.append(h("option", null, others.target));
  fields.fair.checked = fair !== "no";
  for (const [name, value] of Object.entries(others)) if (name in DEFAULTS) fields[name].value = value;
  form.dispatchEvent(new Event("input"));
}

export function modelFormat() {
  const text = fields.model.value.trim();
  if (fields.format.value) return fields.format.value;
  if (/^\d+$/.test(text)) return "digits";
  if (/^[{[]/.test(text)) return "json";
  if (/^(a[ai]g \d|YWlnI)/.test(text)) return "aiger"; // In Base64, "aig " starts with YWlnI.
  if (/^[ \t]*\d+[ \t]+sort[ \t]/m.test(text)) return "btor2";
  if (/^[ \t]*MODULE\s/m.test(text)) return "smv";
  return /^[ \t]*(states|initial|transitions)[ \t]*:/m.test(text) || !text.includes("=") ? "yaml" : "fsp";
}

/** A binary file stands in the editor as Base64, which unlike ASCII AIGER has no spaces. */
export const holdsBase64 = () => modelFormat() === "aiger" && !/[^A-Za-z0-9+/=\n]/.test(fields.model.value);

/** What every request says about the model and the options. */
export function problem() {
  const format = modelFormat();
  const model = { format, [holdsBase64() ? "base64" : "text"]: fields.model.value };
  if (format === "fsp" && fields.target.value) model.target = fields.target.value;
  if (format === "digits" && fields.states.value) model.states = Number(fields.states.value);
  return {
    model,
    engine: fields.engine.value,
    logic: format === "fsp" ? "ltl" : fields.logic.value,
    timeout: fields.timeout.value ? Number(fields.timeout.value) : null,
    fair_choice: fields.fair.checked,
  };
}

/** The formulas, each with the number of its line. */
export const formulaLines = () =>
  fields.formulas.value
    .split("\n")
    .map((text, index) => ({ text, line: index + 1 }))
    .filter(({ text }) => text.trim());

/** The query as a fragment, which a browser never sends to the server. */
export function fragment() {
  const changed = Object.keys(DEFAULTS).filter((name) => current(name) !== DEFAULTS[name]);
  return `#${new URLSearchParams([["v", LINK_VERSION], ...changed.map((name) => [name, current(name)])])}`;
}

/** Puts the query in the address, so that a reload keeps it. Returns false if it is too long for that. */
export function keepInAddress() {
  const link = fragment();
  history.replaceState(null, "", link.length <= LONGEST_LINK ? link : location.pathname);
  return link.length <= LONGEST_LINK;
}

/** Returns whether the address held a query. */
export function restoreFromAddress() {
  const values = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  if (values.v === LINK_VERSION) setQuery(values);
  return values.v === LINK_VERSION;
}
