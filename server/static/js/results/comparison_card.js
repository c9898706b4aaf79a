// One property as the exact engine and both learners see it.
import { h } from "../dom.js";
import { faultView, warningList } from "../faults.js";
import { duration } from "../words.js";
import { continuation } from "./continuation.js";
import { agrees, estimate, headline, meaning, standing, subject } from "./verdict.js";

/** In the order in which they run. The exact engine is last, as only it can take long. */
export const ENGINES = ["xgboost", "gnn", "exact"];
export const EXACT = ENGINES.indexOf("exact");
const TITLES = { exact: "Exact engine", xgboost: "XGBoost", gnn: "GNN" };

/** For each prediction that the exact engine has judged, whether it agrees. */
export function agreements(answers) {
  const exact = answers[EXACT]?.result;
  const predictions = answers.map((answer) => answer.result?.prediction).filter(Boolean);
  return exact?.exact ? predictions.map((prediction) => agrees(prediction, exact)) : [];
}

export function comparisonCard(check, actions) {
  const warnings = check.answers.flatMap((answer) => answer.result?.warnings ?? []);
  return h(
    "article",
    { class: "panel" },
    subject(check.asked.question),
    h(
      "div",
      { class: "columns" },
      Object.keys(TITLES).map((engine) => column(check, ENGINES.indexOf(engine))),
    ),
    warningList([...new Set(warnings)]),
    check.answers[EXACT]?.result && continuation(check, EXACT, "exact", actions),
  );
}

function column({ answers, isBusy }, number) {
  const [answer, exact] = [answers[number], answers[EXACT]?.result];
  const title = TITLES[ENGINES[number]];
  if (!answer?.result) {
    const wait = h(
      "p",
      { class: isBusy ? "waiting" : "hint" },
      isBusy ? "Waiting" : "Stopped before it answered.",
    );
    return h("section", { class: "result" }, h("h2", null, title), answer ? faultView(answer) : wait);
  }
  const { result } = answer;
  const judgement =
    result.prediction && exact?.exact && (agrees(result.prediction, exact) ? "agrees" : "disagrees");
  return h(
    "section",
    { class: `result ${standing(result)}` },
    h("h2", null, title, h("span", { class: "hint" }, duration(result.seconds))),
    headline(result),
    h("p", null, result.prediction ? `${estimate(result.prediction)}.` : meaning(result)),
    judgement &&
      h("p", { class: judgement }, h("strong", null, `It ${judgement}`), " with the exact engine."),
  );
}
