// One property's result: the verdict in words, what qualifies it, and the counterexample.
import { chanceFold } from "./chance.js";
import { button, fill, fold, h } from "../dom.js";
import { faultView, warningList } from "../faults.js";
import { form } from "../query/query.js";
import { latestOnly, post } from "../service.js";
import { counterexampleView } from "../trace/counterexample.js";
import { agreement, headline, meaning, method, standing, subject } from "./verdict.js";
import { count, valueText } from "../words.js";

export function showAnswer(card, item, answer, changed) {
  if (answer.error) {
    card.className = "panel result";
    const editor = item.line && answer.source === "formula" ? form.elements.formulas : null;
    fill(card, subject({ formula: item.title }), faultView(answer, editor, item.line));
    return changed([{ formula: item.title, verdict: "error", error: answer.error }]);
  }
  const result = { ...answer.result, ...item.asked };
  const { kind, stochastic, sizes } = item.model;
  const hasChance =
    kind === "kripke" && result.logic === "LTL" && (stochastic || standing(result) !== "proved");
  card.className = `panel result ${standing(result)}`;
  fill(
    card,
    h(
      "header",
      null,
      h("h2", { tabindex: -1 }, headline(result)),
      h("span", { class: "hint" }, method(result)),
    ),
    subject(result),
    h("p", null, meaning(result, Boolean(sizes && item.asked))),
    result.exact && result.prediction && agreement(result.prediction, result),
    detailList(result.details ?? {}),
    warningList(result.warnings),
    !result.exact && continuation(card, item, result, changed),
    result.counterexample && counterexampleView(answer, item),
    hasChance && chanceFold(item.request, stochastic),
  );
  changed([result]);
}

function detailList(details) {
  const isPlain = (value) => [value].flat().every((part) => typeof part !== "object");
  const plain = Object.entries(details).filter(([, value]) => isPlain(value));
  return plain.map(([name, value]) =>
    h(
      "p",
      { class: "hint clamped" },
      `${name.replaceAll("_", " ")}: ${[value].flat().map(valueText).join(", ")}`,
    ),
  );
}

/** The offer of a longer exact run, unless this was one already. */
function continuation(card, item, result, changed) {
  const timeout = Number(form.dataset.maxTimeout);
  const wasExact = ["exact", "auto"].includes(item.request.engine) && !result.prediction;
  if (item.continued || (wasExact && !/time limit/.test(result.reason))) return null;
  const row = h("p", { class: "row" });
  const offer = () =>
    fill(row, button(`Go on with an exact run of up to ${timeout} s`, goOn, { class: "primary" }));
  const goOn = latestOnly(async (signal) => {
    const stop = button("Stop", () => {
      goOn.abort();
      offer().firstChild.focus();
    });
    fill(row, h("span", { class: "waiting", role: "status" }, "The exact engine is running"), stop);
    stop.focus();
    const answer = await post(
      "page/explain",
      { ...item.request, engine: "exact", timeout, explain: true },
      signal,
    );
    if (!card.isConnected) return;
    if (answer.error) return offer().append(faultView(answer));
    const { prediction, route, verdict } = result;
    answer.result = {
      ...answer.result,
      prediction,
      route,
      verdict: answer.result.exact ? answer.result.verdict : verdict,
    };
    showAnswer(card, { ...item, continued: true }, answer, changed);
    card.querySelector("h2").focus();
  });
  return offer();
}
