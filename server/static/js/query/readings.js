// What appears under the editors as one types: how the model and each formula were read.
import { byId, fill, h } from "../dom.js";
import { faultView, warningList } from "../faults.js";
import { form, formulaLines, holdsBase64, LANGUAGES, modelFormat, problem } from "./query.js";
import { latestOnly, post } from "../service.js";
import { count } from "../words.js";

const PAUSE_MILLISECONDS = 200;
const FORMAT_NAMES = {
  ...{ json: "JSON", yaml: "YAML", digits: "Digit string" },
  ...{ smv: "SMV", fsp: "FSP", aiger: "AIGER", btor2: "BTOR2" },
};
const fields = form.elements;

/** Calls `onModel(summary)` after each reading of the model. */
export function showReadings(onModel) {
  const refresh = latestOnly(async (signal) => {
    await new Promise((resume) => setTimeout(resume, PAUSE_MILLISECONDS));
    const lines = formulaLines();
    const answer = await post(
      "page/outline",
      { ...problem(), formulas: lines.map(({ text }) => text) },
      signal,
    );
    const { model = answer, formulas = [] } = answer;
    showModel(model);
    // Without the model, a formula about its names cannot be read.
    const unreadable = model.error && LANGUAGES.includes(modelFormat());
    showFormulas(unreadable ? [] : formulas, lines, model);
    onModel(model);
  });
  form.addEventListener("input", () => {
    for (const part of form.querySelectorAll("[data-formats]")) {
      part.hidden = !part.dataset.formats.split(" ").includes(modelFormat());
    }
    refresh();
  });
}

function showModel(model) {
  const faulty = Boolean(model.error && fields.model.value.trim());
  fields.model.setAttribute("aria-invalid", faulty);
  if (model.error) return fill(byId("model-reading"), faulty && faultView(model, fields.model));
  const facts = [holdsBase64() ? "Binary AIGER, shown as Base64" : FORMAT_NAMES[modelFormat()]];
  if (model.sizes) {
    const { inputs, latches, gates } = model.sizes;
    facts.push(count(inputs, "input"), count(latches, "latch", "latches"), count(gates, "gate"));
  }
  if (model.kind === "kripke") {
    facts.push(count(model.states, "state"), count(model.transitions, "transition"));
    facts.push(model.atoms.length ? `labels: ${model.atoms.join(", ")}` : "no labels");
  } else {
    facts.push(`${count(model.properties.length, "property", "properties")} of its own`);
  }
  fill(byId("model-reading"), h("div", { class: "clamped" }, facts.join(" · ")));
  const chosen = fields.target.value;
  fill(
    fields.target,
    fields.target.options[0],
    (model.targets ?? []).map((name) => h("option", null, name)),
  );
  fields.target.value = model.targets?.includes(chosen) ? chosen : "";
}

function showFormulas(readings, lines, model) {
  fields.formulas.setAttribute(
    "aria-invalid",
    readings.some((reading) => reading.error),
  );
  fields.formulas.placeholder = model.properties?.length
    ? "Leave this empty to check the model's own properties"
    : "G (request -> F grant)";
  const said = new Set();
  const unsaid = (warning) => !said.has(warning) && said.add(warning);
  fill(
    byId("formula-readings"),
    readings.map((reading, index) =>
      reading.error
        ? h("li", null, faultView(reading, fields.formulas, lines[index].line))
        : h(
            "li",
            null,
            h("span", { class: "tag" }, `length ${reading.length}`),
            h(
              "span",
              { class: `tag ${reading.route}`, title: routeMeaning(reading.route) },
              `${reading.route} route`,
            ),
            reading.bracketed &&
              h("span", { class: "bracketed" }, "read as ", h("code", null, reading.bracketed)),
            warningList(reading.warnings.filter(unsaid)),
          ),
    ),
  );
}

function routeMeaning(route) {
  if (fields.engine.value !== "auto") return "The engine that you chose decides the route.";
  return route === "exact"
    ? "The exact engine proves or refutes the formula."
    : `Above length ${form.dataset.exactLength} a learner predicts first, and the exact engine then tries briefly.`;
}
