// A result's counterexample: its shape in words, the run itself, and its files.
import { fold, h } from "../dom.js";
import { count } from "../words.js";
import { traceDownloads } from "./evidence.js";
import { traceView } from "./trace.js";

/** `answer` is that of page/explain to `item.request`. Its `trace` has the turns of a loop written out. */
export function counterexampleView(answer, item) {
  const { trace = answer.result.counterexample, picture, timeline, signals } = answer;
  if (!trace.steps.length) return h("p", null, "It happens at the very start, before any action.");
  const failing = trace.loop ?? trace.steps.length - (signals?.fails_on_last_move ? 2 : 1);
  const run = () => traceView(trace, picture, timeline, signals, failing).element;
  const content = () =>
    h(
      "div",
      null,
      trace.omitted_steps ? h("p", null, "It has too many values to show here.") : run(),
      traceDownloads(answer, item),
    );
  const title = [
    h("span", { class: "heading" }, "Counterexample"),
    h("span", { class: "hint" }, ` ${shape(trace)}`),
  ];
  return fold(title, true, content, { class: "counterexample" });
}

function shape({ steps, loop, omitted_steps: omitted = 0 }) {
  const length = steps.length + omitted;
  if (loop === null) return count(length, "step");
  return `${loop ? `${count(loop, "step")}, then ` : ""}a loop of ${count(length - loop, "step")} for ever`;
}
