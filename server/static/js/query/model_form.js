// The editors for a model and its formulas, and what becomes of the query when another model arrives.
import { say } from "../notices.js";
import { examples } from "../workbench.js";
import { handOver } from "./address.js";
import { bindEditor, form, showPartsFor } from "./controls.js";
import { detectFormat, FORMAT_NAMES } from "./formats.js";
import { formulaLines, isBase64, modelFormat } from "./problem.js";

/** Returns the two editors. */
export function startModelForm(store) {
  const model = bindEditor(store, "model", {
    label: "Model",
    describedBy: "model-reading",
    placeholder: "JSON, YAML, a digit string, SMV, FSP, AIGER or BTOR2",
    onReplaced: (text) => paste(store, text),
  });
  const formulas = bindEditor(store, "formulas", {
    label: "Formulas",
    describedBy: "formula-readings",
    wrap: true,
  });
  formulas.setLanguage("formulas");
  store.watch(() => {
    const { values } = store;
    const [detected, format] = [detectFormat(values.model), modelFormat(values)];
    form.elements.format.options[0].text = detected ? `Detected: ${FORMAT_NAMES[detected]}` : "Detect";
    showPartsFor(format);
    model.setLanguage(isBase64(values) ? "plain" : format);
  });
  return { model, formulas };
}

/** Takes what `readFiles` gives, and returns what should be said about it. */
export function openModel(store, { values, requirements, notice }) {
  if (requirements) {
    return handOver(
      "requirements",
      { requirements: requirements.text, format: requirements.format },
      "Requirements",
    );
  }
  return `${notice} ${replaceModel(store, values.model, values.format)}`.trim();
}

function paste(store, text) {
  const [detected, { values }] = [detectFormat(text), store];
  if (detected && detected !== modelFormat(values)) say(replaceModel(store, text, detected));
  else store.replace({ ...values, model: text }, { origin: "user", example: store.draft.example });
}

/** What belonged to the old model goes, but for formulas that the user wrote. Returns what to say of those. */
function replaceModel(store, model, format) {
  const { values, draft } = store;
  const given = (examples[draft.example]?.values.formulas ?? "").split("\n");
  const own = formulaLines(values).filter(({ text }) => !given.includes(text));
  const { engine, timeout, bound, logic } = values;
  const kept = own.length ? { formulas: own.map(({ text }) => text).join("\n"), logic } : {};
  store.replace({
    model,
    format: format === detectFormat(model) ? "" : format,
    engine,
    timeout,
    bound,
    ...kept,
  });
  return own.length ? "Your formulas are kept, and will be checked on this model." : "";
}
