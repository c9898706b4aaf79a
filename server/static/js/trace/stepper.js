// The controls that move through a run. They stay in view above its picture and tables.
import { button, h } from "../dom.js";

const PLAY_MILLISECONDS = 650;

/** Returns the element, and `play()`. */
export function stepperView(cursor) {
  const player = button("Play", () => (timer ? pause() : play()), { class: "player" });
  let [timer, played] = [null, null];

  function pause() {
    timer = clearInterval(timer);
    player.textContent = "Play";
  }
  function play() {
    pause();
    if (cursor.following === null) cursor.moveTo(0);
    player.textContent = "Pause";
    timer = setInterval(() => {
      if (!player.checkVisibility()) return pause();
      played = cursor.following;
      cursor.forward();
    }, PLAY_MILLISECONDS);
  }
  const last = cursor.length - 1;
  const oninput = () => cursor.moveTo(slider.valueAsNumber);
  const slider = h("input", { type: "range", max: last, "aria-label": "Step", oninput });
  const place = h("span", { class: "place" });
  place.style.minWidth = `${`Step ${last}`.length}ch`;
  cursor.watch(() => {
    [slider.value, place.textContent] = [cursor.position, `Step ${cursor.position}`];
    // Whoever moves to a step wants to look at it.
    if (cursor.position !== played || cursor.following === null) pause();
  });
  const element = h(
    "div",
    { class: "stepper", role: "group", "aria-label": "Move through the run" },
    button("←", () => cursor.back(), { "aria-label": "Previous step" }),
    button("→", () => cursor.forward(), { "aria-label": "Next step" }),
    player,
    slider,
    place,
  );
  return { element, play };
}
