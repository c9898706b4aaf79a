// A run as one view: causes, stepper, picture, timeline and table round a shared cursor.
import { classes, fold, h } from "../dom.js";
import { pictureView } from "../model/picture.js";
import { causesView } from "./causes.js";
import { Cursor } from "./cursor.js";
import { factsView } from "./facts.js";
import { stepName } from "./rows.js";
import { stepperView } from "./stepper.js";
import { stripView } from "./strip.js";
import { tableView } from "./table.js";
import { timelineView } from "./timeline.js";

/**
 * Returns the element, the cursor, and `play()`. `signals` is that of `tableView`.
 * The view opens at the timeline's last cause, or else at step `start`.
 */
export function traceView(trace, picture, timeline, signals, start = 0) {
  const cursor = new Cursor(trace);
  cursor.moveTo(timeline?.causes?.at(-1).steps[0] ?? start);
  const drawing = picture && pictureView(picture);
  const stepper = stepperView(cursor);
  if (picture?.run?.length) {
    // Where steps are actions, the picture's run has the start in front of them.
    const lead = picture.run.length - trace.steps.length;
    cursor.watch(() =>
      drawing.mark(
        picture.run[cursor.position + lead],
        picture.run[(cursor.from ?? -1) + lead],
        trace.steps[cursor.position].action,
      ),
    );
  }
  const [first] = trace.steps;
  const isNamed = stepName(first) !== "";
  // The strip already shows all of a run's states or actions, and a timeline the labels that matter.
  const isTableOpen = Boolean(first.values) || !(isNamed || timeline?.rows);
  const element = h(
    "div",
    { class: classes({ trace: true, holds: timeline?.holds }), onkeydown: (event) => cursor.obey(event) },
    timeline && causesView(timeline, cursor),
    cursor.length > 1 && stepper.element,
    isNamed && stripView(trace, cursor),
    drawing?.element,
    factsView(trace, cursor, signals),
    timeline?.rows && timelineView(timeline, trace, cursor),
    fold(h("span", { class: "heading" }, "All steps"), isTableOpen, () => tableView(trace, cursor, signals)),
  );
  return { element, cursor, play: stepper.play };
}
