// The model as a Markov chain: the formula's probability, its chance of failing by each step, and a random run.
import { button, fill, fold, h } from "../dom.js";
import { faultView } from "../faults.js";
import { plot } from "./plot.js";
import { latestOnly, post } from "../service.js";
import { traceView } from "../trace/trace.js";
import { count, probability, sentence } from "../words.js";

const DEFAULT_STEPS = 50;

export function chanceFold(request, stochastic) {
  const title = [
    h("span", { class: "heading" }, "Probability"),
    h("span", { class: "hint" }, " on a random run"),
  ];
  return fold(title, stochastic, () => chanceView(request, stochastic), { class: "chance" });
}

function chanceView(request, stochastic) {
  const figures = h("div", { "aria-live": "polite" }, h("p", { class: "waiting" }, "Computing"));
  const run = h("div");
  const steps = h("input", {
    type: "number",
    min: 1,
    max: 1000,
    value: DEFAULT_STEPS,
    onchange: () => compute(),
  });
  const asked = () => ({ ...request, steps: Number(steps.value) });

  const compute = latestOnly(async (signal) => {
    const answer = await post("page/probability", asked(), signal);
    fill(
      figures,
      answer.error ? faultView(answer) : [longRun(answer.probability), withinSteps(answer.curve)],
    );
  });
  const animate = latestOnly(async (signal) => {
    const seed = crypto.getRandomValues(new Uint16Array(1))[0];
    const answer = await post("page/run", { ...asked(), seed }, signal);
    if (answer.error) return fill(run, faultView(answer));
    const view = traceView({ steps: answer.steps, loop: null }, answer.picture);
    const ending = h("p", { role: "status" });
    view.cursor.watch(() => fill(ending, view.cursor.following === null && runEnding(answer, seed)));
    fill(run, view.element, ending);
    if (!matchMedia("(prefers-reduced-motion: reduce)").matches) view.play();
  });
  compute();
  return h(
    "div",
    null,
    !stochastic &&
      h("p", { class: "hint" }, "The model gives no probabilities, so every choice is taken as uniform."),
    figures,
    h(
      "div",
      { class: "row" },
      h("label", null, "Steps ", steps),
      button("Watch a random run", () => animate()),
    ),
    run,
  );
}

function longRun(chance) {
  if (chance.note) return h("p", { class: "hint" }, sentence(`no probability: ${chance.note}`));
  return h(
    "p",
    null,
    "An endless random run satisfies the formula with probability ",
    h("strong", { class: "figure" }, probability(chance)),
  );
}

function withinSteps(curve) {
  if (curve.note) return h("p", { class: "hint" }, sentence(`no plot: ${curve.note}`));
  const steps = count(curve.length - 1, "step");
  if (curve.at(-1) === 0) return h("p", null, `No run shows a violation within ${steps}.`);
  return [
    h(
      "p",
      null,
      `The chance of a violation within ${steps} is `,
      h("strong", { class: "figure" }, probability(curve.at(-1))),
    ),
    plot(curve),
  ];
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
