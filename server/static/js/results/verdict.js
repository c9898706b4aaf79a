// A result in words. A prediction never gets the words, the sign or the frame of a proof.
import { h } from "../dom.js";
import { confidence, duration, sentence } from "../words.js";

const LEARNER_NAMES = { gnn: "The GNN", xgboost: "XGBoost" };
const HEADLINES = {
  proved: ["✓", "Proved: holds"],
  refuted: ["✗", "Refuted: violated"],
  unknown: ["?", "Unknown"],
  computed: ["=", "Computed: "],
};
const PROOF_MEANINGS = {
  LTL: "Every run of the model satisfies it.",
  progress: "These actions keep occurring.",
  INVAR: "It is true in every reachable state.",
  CTL: "It is true in every initial state.",
};
const REFUTATION_MEANINGS = {
  deadlock: "The process can get stuck.",
  safety: "The process can reach an error.",
  progress: "The process can go on for ever without these actions.",
  INVAR: "It is false in a reachable state.",
  CTL: "It is false in an initial state.",
};

/** Of a circuit's own properties, which say what must not happen. */
const CIRCUIT_MEANINGS = {
  proved: { INVAR: "No run reaches this bad state.", LTL: "No fair run meets these conditions for ever." },
  refuted: { INVAR: "A run reaches this bad state.", LTL: "A fair run meets these conditions for ever." },
};

/** One of proved, refuted, computed, predicted and unknown. */
export function standing({ verdict, exact }) {
  if (verdict === "computed") return verdict;
  if (exact) return verdict === "holds" ? "proved" : "refuted";
  return verdict === "unknown" ? "unknown" : "predicted";
}

export function headline(result) {
  const kind = standing(result);
  const [sign, words] = HEADLINES[kind] ?? ["≈", `Prediction only: probably ${result.verdict}`];
  return h(
    "span",
    { class: `verdict ${kind}` },
    h("span", { class: "sign", "aria-hidden": "true" }, sign),
    words + (result.value ?? ""),
  );
}

export function meaning(result, isOfCircuit = false) {
  if (isOfCircuit && result.exact) return CIRCUIT_MEANINGS[standing(result)][result.logic];
  const reason = result.reason ? sentence(result.reason) : "";
  switch (standing(result)) {
    case "proved":
      return PROOF_MEANINGS[result.logic] ?? "";
    case "refuted":
      return REFUTATION_MEANINGS[result.logic] ?? "At least one run of the model breaks it.";
    case "computed":
      return `The ${result.formula.startsWith("MAX") ? "most" : "fewest"} steps from the first condition to the second.`;
    case "predicted":
      return (
        `${estimate(result.prediction)}. This is a guess, not a proof, and it can be wrong.` +
        (result.reason ? ` The exact engine did not finish: ${result.reason}.` : "")
      );
    default:
      return `Nothing is proved or refuted. ${reason}`;
  }
}

export const estimate = ({ learner, probability_holds: chance }) =>
  `${LEARNER_NAMES[learner] ?? learner} puts the chance that it holds at ${confidence(chance)}`;

export const agrees = (prediction, exact) =>
  prediction.probability_holds >= 0.5 === (exact.verdict === "holds");

export function agreement(prediction, exact) {
  return h(
    "p",
    null,
    h(
      "strong",
      null,
      `The prediction ${agrees(prediction, exact) ? "agreed" : "disagreed"} with the exact engine. `,
    ),
    `${estimate(prediction)}.`,
  );
}

export function method(result) {
  const engine = result.stage ? `${result.engine} (${result.stage})` : result.engine;
  const facts = [
    result.logic,
    result.length && `length ${result.length}`,
    `${result.route} route`,
    `engine ${engine}`,
  ];
  return [...facts, result.seconds && duration(result.seconds)].filter(Boolean).join(" · ");
}

/** The property's name and formula. */
export function subject({ name, formula }) {
  const text = formula !== name && formula;
  return h(
    "div",
    { class: "subject", tabindex: formula.length > 200 && 0 },
    name && h("strong", null, `${name} `),
    text && h("code", null, text),
  );
}
