// The answer to a question about formulas alone: a conflict, a run that shows it, or a learner's guess.
import { button, fill, fold, h } from "../dom.js";
import { warningList } from "../faults.js";
import { caveat, estimate, guessHeadline, verdictView } from "../results/verdict.js";
import { traceView } from "../trace/trace.js";
import { duration, onPage, sentence } from "../words.js";

/** For each question and verdict: its kind, its headline and what it means. */
const WORDS = {
  sat: {
    satisfiable: [
      "proved",
      "Satisfiable",
      "The run below meets them all. A program may still be unable to, whatever its inputs do.",
    ],
    unsatisfiable: ["refuted", "Unsatisfiable", "No run meets them all."],
  },
  implies: {
    yes: ["proved", "A implies B", "B is true on every run on which A is."],
    no: ["refuted", "A does not imply B", "On the run below A is true and B is false."],
  },
  equivalent: {
    yes: ["proved", "Equivalent", "A and B are true on the same runs."],
    no: ["refuted", "Not equivalent", "On the run below only one of them is true:"],
  },
};

const UNKNOWN = ["unknown", "Unknown", "Nothing is proved or refuted."];
const IN_BRIEF = { proved: "Yes", refuted: "No", predicted: "Only predicted", unknown: "Unknown" };
/** For each question: what the probability is of, and the guess in words if it is high and if it is low. */
const GUESSES = {
  sat: ["they can all hold", "satisfiable", "unsatisfiable"],
  implies: ["A implies B", "A implies B", "A does not imply B"],
  equivalent: ["A and B are equivalent", "equivalent", "not equivalent"],
};

function wordsFor(question, { verdict, prediction, reason }) {
  if (!prediction) return WORDS[question][verdict] ?? UNKNOWN;
  const [claim, yes, no] = GUESSES[question];
  const chance = prediction.probability_satisfiable ?? prediction.probability_holds;
  const estimated = estimate({ ...prediction, probability_holds: chance }, "puts", claim);
  return ["predicted", guessHeadline(chance, chance >= 0.5 ? yes : no), caveat(estimated, reason)];
}

export const inBrief = (question, answer) => IN_BRIEF[wordsFor(question, answer)[0]];

/** `conflict` has the `name`, `line` and `text` of each member, and `goTo(member)` shows one in the editor. */
export function answerCard(question, answer, conflict, goTo) {
  const [kind, headline, meaning] = wordsFor(question, answer);
  return h(
    "article",
    { class: `panel result ${kind}` },
    h(
      "header",
      null,
      h("h2", null, verdictView(kind, headline)),
      h("span", { class: "hint" }, `engine ${answer.engine} · ${duration(answer.seconds)}`),
    ),
    h("p", null, meaning, question === "equivalent" && answer.satisfied && ` ${answer.satisfied}.`),
    answer.reason && !answer.prediction && h("p", null, sentence(onPage(answer.reason))),
    conflict.length > 0 && conflictView(conflict, answer.minimal, goTo),
    warningList(answer.warnings),
    answer.witness && witnessView(answer),
  );
}

const label = (name) => (typeof name === "number" ? `line ${name}` : name);

function conflictView(members, isMinimal, goTo) {
  const several = isMinimal
    ? "These conflict, and without any one of them the rest can hold"
    : "These conflict";
  return [
    h("h3", { class: "heading" }, members.length > 1 ? several : "This one cannot hold, even alone"),
    h(
      "ul",
      { class: "conflict" },
      members.map((member) =>
        h(
          "li",
          null,
          button(label(member.name), () => goTo(member), { class: "link" }),
          h("code", { class: "clamped" }, member.text),
        ),
      ),
    ),
    h("p", { class: "hint" }, "There may be other conflicts. Mend this one, and check again."),
  ];
}

function witnessView({ witness, satisfied, timelines = [] }) {
  const run = h("div");
  const show = (number) => fill(run, traceView(witness, null, timelines[number]).element);
  const menu = h(
    "select",
    { oninput: () => show(menu.selectedIndex) },
    timelines.map(({ requirement }) => h("option", null, label(requirement))),
  );
  // Of two formulas, the one that fails is the one to explain.
  menu.selectedIndex = satisfied === "A" ? timelines.length - 1 : 0;
  show(menu.selectedIndex);
  const title = h("span", { class: "heading" }, "The run");
  const chooser = timelines.length > 1 && h("p", null, h("label", null, "Explain ", menu));
  return fold(title, true, () => h("div", null, chooser, run));
}
