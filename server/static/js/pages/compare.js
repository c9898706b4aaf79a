// The comparison page: the exact engine and both learners on the same query.
import { fill, h } from "../dom.js";
import { faultView, warningList } from "../faults.js";
import { post } from "../service.js";
import { agrees, estimate, headline, meaning, standing, subject } from "../results/verdict.js";
import { count, duration } from "../words.js";
import { startWorkbench } from "../workbench.js";

const ENGINES = { exact: "Exact engine", xgboost: "XGBoost", gnn: "GNN" };

function column(title, result, exact) {
  if (result.error) return h("section", { class: "result" }, h("h3", null, title), faultView(result));
  const isJudged = result.prediction && exact.exact;
  return h(
    "section",
    { class: `result ${standing(result)}` },
    h("h3", null, title, h("span", { class: "hint" }, duration(result.seconds))),
    headline(result),
    h("p", null, result.prediction ? `${estimate(result.prediction)}.` : meaning(result)),
    isJudged &&
      h(
        "p",
        null,
        h("strong", null, result.agrees ? "It agrees" : "It disagrees"),
        " with the exact engine.",
      ),
  );
}

startWorkbench({
  invitation: "Run the exact engine and both learners on the same query.",
  async answer(item, card, signal, changed) {
    const results = [];
    for (const engine of Object.keys(ENGINES)) {
      const { result, ...fault } = await post("page/check", { ...item.request, engine }, signal);
      if (result?.prediction && results[0]?.exact) result.agrees = agrees(result.prediction, results[0]);
      results.push(result ?? { engine, verdict: "error", error: fault.error });
    }
    card.className = "panel";
    fill(
      card,
      subject(item.asked ?? { formula: item.title }),
      h(
        "div",
        { class: "columns" },
        Object.values(ENGINES).map((title, n) => column(title, results[n], results[0])),
      ),
      warningList(results[0].warnings ?? []),
    );
    changed(results);
  },
  summary(results) {
    const judged = results.filter((result) => "agrees" in result);
    if (!judged.length) return results.length ? "No prediction could be judged" : "";
    return `${judged.filter((result) => result.agrees).length} of ${count(judged.length, "prediction")} agreed with the exact engine`;
  },
});
