// The model as a Markov chain: the formula's probability, its chance of failing by each step, and a random run.
import { button, fill, fold, h } from "../dom.js";
import { retryView } from "../model/retry.js";
import { plot } from "./plot.js";
import { latestOnly, post } from "../service.js";
import { traceView } from "../trace/trace.js";
import { count } from "../words.js";

const [DEFAULT_STEPS, MOST_STEPS] = [50, 1000];
let made = 0;

export function chanceFold(item, stochastic) {
  const title = [
    h("span", { class: "heading" }, "Probability"),
    h("span", { class: "hint" }, " on a random run"),
  ];
  return fold(title, stochastic, () => chanceView(item, stochastic), { class: "chance" });
}

/** `signal` ends what has been asked for, once the card is gone. */
function chanceView({ request, signal }, stochastic) {
  const steps = h("input", {
    type: "number",
    required: true,
    min: 1,
    max: MOST_STEPS,
    value: DEFAULT_STEPS,
    onchange: () => hasSteps() && curve.ask(),
  });
  const refusal = h("span", { class: "refusal", role: "alert", id: `steps-refusal-${++made}` });
  steps.setAttribute("aria-describedby", refusal.id);

  function hasSteps() {
    const { valid } = steps.validity;
    steps.setAttribute("aria-invalid", !valid);
    fill(refusal, !valid && `Steps must be a whole number from 1 to ${MOST_STEPS.toLocaleString("en")}.`);
    return valid;
  }
  let lastSteps = DEFAULT_STEPS;
  const asked = () => ({ ...request, steps: (lastSteps = hasSteps() ? steps.valueAsNumber : lastSteps) });
  const seed = () => crypto.getRandomValues(new Uint16Array(1))[0];

  const total = answered("page/probability", () => request, longRun);
  const curve = answered("page/curve", asked, withinSteps);
  const run = answered("page/run", () => ({ ...asked(), seed: seed() }), randomRun);
  for (const { ask } of [total, curve, run]) signal.addEventListener("abort", ask.abort);
  total.ask();
  curve.ask();
  return h(
    "div",
    null,
    !stochastic &&
      h("p", { class: "hint" }, "The model gives no probabilities, so every choice is taken as uniform."),
    total.element,
    h(
      "div",
      { class: "row" },
      h("label", null, "Steps ", steps),
      button("Watch a random run", () => (hasSteps() ? run.ask() : steps.focus())),
      refusal,
    ),
    curve.element,
    run.element,
  );
}

/** An element that `ask()` fills with `view(answer, sent)`, or with the fault and a way to try again. */
function answered(path, body, view) {
  const element = h("div", { tabindex: -1 });
  const ask = latestOnly(async (signal) => {
    const sent = body();
    fill(element, h("p", { class: "waiting" }, "Computing"));
    const answer = await post(path, sent, signal);
    const retry = () => (element.focus(), ask());
    fill(element, answer.error ? retryView(answer, retry) : view(answer, sent));
  });
  return { element, ask };
}

const statement = (words, figure) =>
  h("p", { role: "status" }, words, figure && h("strong", { class: "figure" }, figure));

const longRun = ({ text }) =>
  statement("An endless random run satisfies the formula with probability ", text);

function withinSteps({ values, texts }) {
  const steps = count(values.length - 1, "step");
  if (texts.at(-1) === "0") return statement(`No run shows a violation within ${steps}.`);
  return [
    statement(`The chance of a violation within ${steps} is `, texts.at(-1)),
    values.at(-1) > 0 && plot(values, texts),
  ];
}

function randomRun(answer, { seed }) {
  const view = traceView({ steps: answer.steps, loop: null }, answer.picture);
  const ending = h("p", { role: "status" });
  view.cursor.watch(() => fill(ending, view.cursor.following === null && runEnding(answer, seed)));
  if (!matchMedia("(prefers-reduced-motion: reduce)").matches) requestAnimationFrame(() => view.play());
  return [view.element, ending];
}

function runEnding({ steps, violated }, seed) {
  const words = violated
    ? [
        h("strong", null, `Violated at step ${steps.length - 1}:`),
        " no way of going on can satisfy the formula.",
      ]
    : `No violation in these ${count(steps.length - 1, "step")}. That is no proof.`;
  return [words, h("span", { class: "hint" }, ` Seed ${seed}.`)];
}
