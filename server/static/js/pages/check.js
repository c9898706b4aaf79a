// The main page: each property's result, and the model by itself below them.
import { startChecking } from "../checking.js";
import { byId, fill, h } from "../dom.js";
import { modelView } from "../model/preview.js";
import { resultCard } from "../results/result_card.js";
import { listed } from "../results/verdict.js";
import { latestOnly } from "../service.js";
import { count } from "../words.js";

let drawn = null;

const drawModel = latestOnly(async (signal, model, summary) => {
  const { element, failed } = await modelView({ model }, summary, signal);
  if (failed) drawn = null;
  fill(byId("preview-body"), element);
});

function onModel(summary, model) {
  const wanted = summary.error ? null : JSON.stringify(model);
  if (wanted && wanted === drawn) return;
  drawn = wanted;
  if (wanted) return drawModel(model, summary);
  drawModel.abort();
  fill(byId("preview-body"), h("p", { class: "hint" }, "A picture appears here once the model can be read."));
}

startChecking({
  route: "page/explain",
  choices: { explain: true },
  hasEngineControl: true,
  engines: (item) => [item.request.engine],
  state: ([answer]) => {
    const warnings = answer.result?.warnings.length;
    return { ...listed(answer), note: warnings > 0 && count(warnings, "warning") };
  },
  card: resultCard,
  onModel,
});
