// A run as one view: picture, stepper and timeline round a shared cursor.
import { Cursor } from "./cursor.js";
import { h } from "../dom.js";
import { pictureView } from "../model/picture.js";
import { stepperView } from "./stepper.js";
import { timelineView } from "./timeline.js";

/** Returns the element, the cursor, and `play()`. */
export function traceView(trace, picture, timeline) {
  const cursor = new Cursor(trace);
  const drawing = picture && pictureView(picture);
  const stepper = stepperView(trace, cursor);
  if (picture?.run?.length) {
    // Where steps are actions, the picture's run has the start in front of them.
    const lead = picture.run.length - trace.steps.length;
    cursor.watch(() =>
      drawing.mark(picture.run[cursor.position + lead], picture.run[(cursor.from ?? -1) + lead]),
    );
  }
  requestAnimationFrame(() => cursor.moveTo(cursor.position)); // Once laid out, the step can be scrolled to.
  function onkeydown(event) {
    const move = { ArrowLeft: () => cursor.back(), ArrowRight: () => cursor.forward() }[event.key];
    if (!move || event.altKey || event.target.matches("input, .canvas, .truths")) return;
    event.preventDefault();
    move();
  }
  const element = h(
    "div",
    { class: "trace", onkeydown },
    drawing?.element,
    stepper.element,
    timeline && timelineView(timeline, trace, cursor),
  );
  return { element, cursor, play: stepper.play };
}
