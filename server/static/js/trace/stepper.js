// The controls that move through a run, and its states or actions in order.
import { button, classes, fill, h, reveal } from "../dom.js";
import { count } from "../words.js";
import { factsView } from "./facts.js";
import { stepName } from "./rows.js";

const PLAY_MILLISECONDS = 650;
const STRIP_STEPS = 1000;
/** A run with more has a slider, and its strip has lines of its own. */
const FEW_STEPS = 8;

/** Returns the element, and `play()`. `signals` is that of `tableView`. */
export function stepperView(trace, cursor, signals) {
  const player = button("Play", () => (timer ? pause() : play()), { class: "player" });
  let timer = null;

  function pause() {
    timer = clearInterval(timer);
    player.textContent = "Play";
  }
  function play() {
    if (cursor.following === null) cursor.moveTo(0);
    player.textContent = "Pause";
    timer = setInterval(() => {
      cursor.forward();
      if (cursor.following === null || !player.offsetParent) pause();
    }, PLAY_MILLISECONDS);
  }
  const [isNamed, isLong] = [stepName(trace.steps[0]) !== "", cursor.length > FEW_STEPS];
  const controls = h(
    "div",
    { class: "row" },
    button("←", () => cursor.back(), { "aria-label": "Previous step" }),
    button("→", () => cursor.forward(), { "aria-label": "Next step" }),
    player,
    (isLong || !isNamed) && cursor.length > 1 && slider(cursor),
    isNamed && strip(trace, cursor, isLong),
  );
  return { element: h("div", { class: "stepper" }, controls, factsView(trace, cursor, signals)), play };
}

function slider(cursor) {
  const oninput = () => cursor.moveTo(Number(input.value));
  const input = h("input", { type: "range", max: cursor.length - 1, "aria-label": "Step", oninput });
  cursor.watch(() => (input.value = cursor.position));
  return h("span", { class: "slider hint" }, "0", input, String(cursor.length - 1));
}

/** The names wrap as text does, so that a long run can be read through. */
function strip({ steps, loop }, cursor, isLong) {
  const element = h("div", { class: classes({ strip: true, long: isLong }) });
  let [first, chips] = [null, []];
  const chip = (position) =>
    button([h("small", null, `${position}:`), stepName(steps[position])], () => cursor.moveTo(position), {
      class: classes({ chip: true, looping: cursor.inLoop(position) }),
      tabindex: -1,
    });
  const more = (number, words, position) =>
    button(count(number, `${words} step`), () => cursor.moveTo(position), {
      class: "link hint",
      tabindex: -1,
    });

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
    reveal(element, chips[position - first]);
  });
  return element;
}
