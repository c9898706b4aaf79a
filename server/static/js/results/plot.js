// The chance of a violation against the number of steps.
import { h, svg } from "../dom.js";

const LABEL = "Chance of a violation against steps";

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

const percent = (share) => `${100 * share}%`;
const tickText = (chance) => (chance > 0 && chance < 0.001 ? chance.toExponential() : String(chance));

/** `values[n]` is the chance within n steps, and `texts[n]` the same in words. */
export function plot(values, texts) {
  const [steps, highest] = [values.length - 1, roundUp(values.at(-1))];
  const [x, y] = [(step) => step / steps, (chance) => 1 - chance / highest];
  const stairs = `M0 ${y(values[0])}${values.map((chance, step) => `H${x(step)}V${y(chance)}`).join("")}`;
  const dot = svg("circle", { r: 4 });
  const readout = h("span");
  let shown;

  function show(step) {
    shown = Math.max(0, Math.min(steps, step));
    dot.setAttribute("cx", percent(x(shown)));
    dot.setAttribute("cy", percent(y(values[shown])));
    readout.textContent = `${texts[shown]} by step ${shown}`;
    drawing.setAttribute("aria-valuenow", shown);
    drawing.setAttribute("aria-valuetext", readout.textContent);
  }
  function onpointermove(event) {
    const box = drawing.getBoundingClientRect();
    show(Math.round(((event.clientX - box.left) / box.width) * steps));
  }
  function onkeydown(event) {
    const step = { ArrowLeft: shown - 1, ArrowRight: shown + 1, Home: 0, End: steps }[event.key];
    if (step === undefined || event.altKey) return;
    event.preventDefault();
    show(step);
  }
  // Places are percentages and only the curve is stretched, so the text keeps its size at any width.
  const drawing = svg(
    "svg",
    { role: "slider", tabindex: 0, "aria-label": LABEL, "aria-valuemax": steps, onpointermove, onkeydown },
    ticks(highest, roundUp(highest / 5)).map((chance) => [
      svg("line", { class: "rule", x2: "100%", y1: percent(y(chance)), y2: percent(y(chance)) }),
      svg("text", { x: -8, y: percent(y(chance)), dy: 4, "text-anchor": "end" }, tickText(chance)),
    ]),
    ticks(steps, Math.max(1, roundUp(steps / 6))).map((step) =>
      svg("text", { x: percent(x(step)), y: "100%", dy: 17, "text-anchor": "middle" }, step),
    ),
    svg(
      "svg",
      { viewBox: "0 0 1 1", preserveAspectRatio: "none" },
      svg("path", { class: "area", d: `${stairs}V1H0z` }),
      svg("path", { class: "line", d: stairs }),
    ),
    dot,
  );
  show(steps);
  return h(
    "figure",
    { class: "plot" },
    h("figcaption", { class: "hint" }, h("span", null, LABEL), readout),
    drawing,
  );
}
