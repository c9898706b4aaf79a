// The main page: a card for each property, and a picture of the model below them.
import { byId, fill, h } from "../dom.js";
import { modelView } from "../model/preview.js";
import { problem } from "../query/query.js";
import { showAnswer } from "../results/result_card.js";
import { latestOnly, post } from "../service.js";
import { standing } from "../results/verdict.js";
import { startWorkbench } from "../workbench.js";

const TALLIES = {
  proved: "proved",
  refuted: "refuted",
  computed: "computed",
  predicted: "only predicted",
  unknown: "unknown",
  error: "not read",
};
let drawn = null;

const drawModel = latestOnly(async (signal, request, summary) => {
  const { element, failed } = await modelView(request, summary, signal);
  if (failed) drawn = null;
  fill(byId("preview-body"), element);
});

function onModel(summary) {
  const { model } = problem();
  const wanted = summary.error ? null : JSON.stringify(model);
  if (wanted && wanted === drawn) return;
  drawn = wanted;
  if (wanted) return drawModel({ model }, summary);
  drawModel.abort();
  fill(byId("preview-body"), h("p", { class: "hint" }, "A picture appears here once the model can be read."));
}

startWorkbench({
  invitation: "Pick an example or write your own, then press Check.",
  onModel,
  async answer(item, card, signal, changed) {
    showAnswer(card, item, await post("page/explain", { ...item.request, explain: true }, signal), changed);
  },
  summary(results) {
    const kinds = results.map((result) => (result.error ? "error" : standing(result)));
    const tallies = Object.entries(TALLIES).map(([kind, word]) => [
      kinds.filter((other) => other === kind).length,
      word,
    ]);
    return tallies
      .filter(([number]) => number)
      .map((tally) => tally.join(" "))
      .join(", ");
  },
});
