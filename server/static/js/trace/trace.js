// A run as one view: picture, stepper, timeline and table round a shared cursor.
import { Cursor } from "./cursor.js";
import { fold, h } from "../dom.js";
import { pictureView } from "../model/picture.js";
import { stepName } from "./rows.js";
import { stepperView } from "./stepper.js";
import { tableView } from "./table.js";
import { timelineView } from "./timeline.js";

/** Returns the element, the cursor, and `play()`. `signals` is that of `tableView`. */
export function traceView(trace, picture, timeline, signals) {
  const cursor = new Cursor(trace);
  const drawing = picture && pictureView(picture);
  const stepper = stepperView(trace, cursor, signals);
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
  // Once laid out, the step can be scrolled to.
  requestAnimationFrame(() => cursor.moveTo(cursor.position, cursor.from));
  function onkeydown(event) {
    const move = {
      ArrowLeft: () => cursor.back(),
      ArrowRight: () => cursor.forward(),
      Home: () => cursor.moveTo(0),
      End: () => cursor.moveTo(cursor.length - 1),
    }[event.key];
    if (!move || event.altKey || event.defaultPrevented || event.target.matches("input, .canvas, .truths"))
      return;
    event.preventDefault();
    move();
  }
  // The strip already shows all of a run's states or actions, and a timeline the labels that matter.
  const [first] = trace.steps;
  const isTableOpen = Boolean(first.values) || !(stepName(first) || timeline?.rows);
  const element = h(
    "div",
    { class: "trace", onkeydown },
    drawing?.element,
    stepper.element,
    timeline && timelineView(timeline, trace, cursor),
    fold(h("span", { class: "heading" }, "All steps"), isTableOpen, () => tableView(trace, cursor, signals)),
  );
  return { element, cursor, play: stepper.play };
}
