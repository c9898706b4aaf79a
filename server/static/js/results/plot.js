// The chance of a violation against the number of steps.
import { h, svg } from "../dom.js";
import { probability } from "../words.js";

const [WIDTH, HEIGHT] = [520, 200];
const [LEFT, RIGHT, TOP, BOTTOM] = [62, 506, 22, 162];

/** The least of 1, 2 or 5 times a power of ten that is not below `value`. */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= value * (1 - 1e-9));
}

function ticks(last, spacing) {
  return Array.from({ length: Math.floor(last / spacing + 1e-9) + 1 }, (_, n) =>
    Number((n * spacing).toPrecision(6)),
  );
}

/** `curve[n]` is the chance within n steps. */
export function plot(curve) {
  const [steps, highest] = [curve.length - 1, roundUp(curve.at(-1))];
  const x = (step) => LEFT + (step / steps) * (RIGHT - LEFT);
  const y = (chance) => BOTTOM - (chance / highest) * (BOTTOM - TOP);
  const stairs = `M${LEFT} ${y(curve[0])}${curve.map((chance, step) => `H${x(step)}V${y(chance)}`).join("")}`;
  const dot = svg("circle", { r: 4, visibility: "hidden" });
  const readout = svg("text", { x: RIGHT, y: 12, "text-anchor": "end" });

  function onpointermove(event) {
    const box = drawing.getBoundingClientRect();
    const across = (((event.clientX - box.left) / box.width) * WIDTH - LEFT) / (RIGHT - LEFT);
    const step = Math.max(0, Math.min(steps, Math.round(across * steps)));
    Object.entries({ cx: x(step), cy: y(curve[step]), visibility: "visible" }).forEach((pair) =>
      dot.setAttribute(...pair),
    );
    readout.textContent = `${probability(curve[step])} by step ${step}`;
  }
  const label = "The chance of a violation against steps";
  const drawing = svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": label, onpointermove },
    ticks(highest, roundUp(highest / 5)).map((chance) => [
      svg("path", { class: "rule", d: `M${LEFT} ${y(chance)}H${RIGHT}` }),
      svg("text", { x: LEFT - 8, y: y(chance) + 4, "text-anchor": "end" }, chance),
    ]),
    ticks(steps, Math.max(1, roundUp(steps / 6))).map((step) =>
      svg("text", { x: x(step), y: BOTTOM + 16, "text-anchor": "middle" }, step),
    ),
    svg("text", { x: LEFT, y: 12 }, "chance of a violation"),
    svg("text", { x: (LEFT + RIGHT) / 2, y: HEIGHT - 4, "text-anchor": "middle" }, "steps"),
    svg("path", { class: "area", d: `${stairs}V${BOTTOM}H${LEFT}z` }),
    svg("path", { class: "line", d: stairs }),
    dot,
    readout,
  );
  return h("figure", { class: "plot" }, drawing);
}
