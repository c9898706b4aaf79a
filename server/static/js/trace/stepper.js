// The controls that move through a run, its steps in a row, and what is true at the current one.
import { button, classes, fill, h, reveal } from "../dom.js";
import { valueText } from "../words.js";

const PLAY_MILLISECONDS = 650;

export const stepName = (step) => step.action ?? step.state ?? "";

/** Returns the element, and `play()`. */
export function stepperView({ steps, loop }, cursor) {
  const strip = h("div", { class: "strip" });
  const facts = h("div", { class: "step-facts", "aria-live": "polite" });
  const player = button("Play", () => (timer ? pause() : play()));
  let timer = null;
  let firstShown = null;

  function pause() {
    timer = clearInterval(timer);
    player.textContent = "Play";
  }
  function play() {
    if (cursor.following === null) cursor.moveTo(0);
    player.textContent = "Pause";
    timer = setInterval(() => {
      cursor.forward();
      if (cursor.following === null || !strip.offsetParent) pause();
    }, PLAY_MILLISECONDS);
  }
  const chip = (position) =>
    button(
      stepName(steps[position])
        ? [h("small", null, `${position}:`), stepName(steps[position])]
        : String(position),
      () => cursor.moveTo(position),
      { class: classes({ chip: true, looping: cursor.inLoop(position) }), tabindex: -1 },
    );

  cursor.watch(() => {
    const { page, position } = cursor;
    if (page[0] !== firstShown) {
      const ending = page.at(-1) < steps.length - 1 ? "…" : loop !== null && `↩ back to ${loop}`;
      fill(strip, page.map(chip), ending && h("span", { class: "hint" }, ending));
      firstShown = page[0];
    }
    page.forEach((shown, index) => strip.children[index].setAttribute("aria-current", shown === position));
    reveal(strip, strip.children[position - page[0]]);
    fill(facts, stepFacts(steps[position], steps[cursor.from], cursor));
  });
  const controls = h(
    "div",
    { class: "row" },
    button("←", () => cursor.back(), { "aria-label": "Previous step" }),
    button("→", () => cursor.forward(), { "aria-label": "Next step" }),
    player,
    steps.length > cursor.page.length && slider(cursor),
    strip,
  );
  return { element: h("div", { class: "stepper" }, controls, facts), play };
}

function slider(cursor) {
  const oninput = () => cursor.moveTo(Number(input.value));
  const input = h("input", { type: "range", max: cursor.length - 1, "aria-label": "Step", oninput });
  cursor.watch(() => (input.value = cursor.position));
  return input;
}

function stepFacts(step, before, cursor) {
  const names = (list, none) => (list.length ? h("code", null, list.join(", ")) : none);
  return [
    h(
      "p",
      null,
      h("strong", null, `Step ${cursor.position}`),
      cursor.inLoop(cursor.position) && " (in the loop)",
      step.state !== undefined && [": state ", h("code", null, step.state)],
      step.action !== undefined && [": action ", h("code", null, step.action)],
      step.labels && [
        ", where ",
        names(step.labels, "no label"),
        step.labels.length > 1 ? " are true" : " is true",
      ],
      step.fluents && ["; fluents true after it: ", names(step.fluents, "none")],
    ),
    step.values &&
      h(
        "dl",
        { class: "variables" },
        Object.entries(step.values).map(([name, value]) =>
          variable(
            name,
            valueText(value),
            before && name in before.values ? valueText(before.values[name]) : null,
          ),
        ),
      ),
  ];
}

function variable(name, now, earlier) {
  const changed = earlier !== null && earlier !== now;
  return h(
    "div",
    { class: classes({ changed }) },
    h("dt", null, name),
    h("dd", null, changed && h("span", { class: "hint" }, `${earlier} → `), now),
  );
}
