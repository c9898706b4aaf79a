// A result's counterexample: its shape in words, and the run itself.
import { fold, h } from "../dom.js";
import { count } from "../words.js";
import { traceView } from "./trace.js";

/** `answer` is that of page/explain to `item.request`. Its `trace` has the turns of a loop written out. */
export function counterexampleView(answer, item) {
  const { trace = answer.result.counterexample, picture, timeline } = answer;
  if (!trace.steps.length) return h("p", null, "It happens at the very start, before any action.");
  if (trace.omitted_steps) {
    const length = count(trace.steps.length + trace.omitted_steps, "step");
    return h("p", null, `The counterexample has ${length}, too many to show. Save it with riata check --trace.`);
  }
  const steps = count(trace.loop ?? trace.steps.length, "step");
  const shape =
    trace.loop === null
      ? steps
      : `${trace.loop ? `${steps}, then ` : ""}a loop of ${count(trace.steps.length - trace.loop, "step")} for ever`;
  const title = [
    h("span", { class: "heading" }, "Counterexample"),
    h("span", { class: "hint" }, ` ${shape}`),
  ];
  return fold(title, true, () => traceView(trace, picture, timeline).element, { class: "counterexample" });
}
