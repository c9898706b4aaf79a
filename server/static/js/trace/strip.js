// A run's states or actions in order. The names wrap as text does, so that a long run can be read through.
import { button, classes, fill, h, reveal } from "../dom.js";
import { count } from "../words.js";
import { stepName } from "./rows.js";

const STRIP_STEPS = 1000;

export function stripView({ steps, loop }, cursor) {
  const element = h("div", { class: "strip", role: "group", "aria-label": "The run", tabindex: 0 });
  let [first, chips] = [null, []];
  const link = (label, position, looks) =>
    button(label, () => (element.focus(), cursor.moveTo(position)), { class: looks, tabindex: -1 });
  const chip = (position) =>
    link(
      [h("small", null, `${position}:`), stepName(steps[position])],
      position,
      classes({ chip: true, looping: cursor.inLoop(position) }),
    );
  const more = (number, words, position) => link(count(number, `${words} step`), position, "link hint");
  const revealCurrent = () => reveal(element, chips[cursor.position - first]);

  cursor.watch(() => {
    const { position } = cursor;
    if (first !== position - (position % STRIP_STEPS)) {
      first = position - (position % STRIP_STEPS);
      const end = Math.min(first + STRIP_STEPS, steps.length);
      chips = Array.from({ length: end - first }, (_, offset) => chip(first + offset));
      fill(
        element,
        first > 0 && more(first, "earlier", first - 1),
        chips,
        end < steps.length
          ? more(steps.length - end, "later", end)
          : loop !== null && h("span", { class: "hint" }, `↩ back to ${loop}`),
      );
    }
    element.querySelector("[aria-current]")?.removeAttribute("aria-current");
    chips[position - first].setAttribute("aria-current", "true");
    revealCurrent();
  });
  new ResizeObserver(revealCurrent).observe(element);
  return element;
}
