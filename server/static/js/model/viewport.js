// A window on a drawing, which pans and zooms by pointer, touch, wheel, key and button.
import { button, h, svg } from "../dom.js";

const MARGIN = 20;
const TALLEST = 420;
/** Of the window's height, so that the stepper and the step's facts fit beside the picture. */
const LARGEST_SHARE = 0.5;
const READABLE = 0.75;
const NATURAL = 1.1;
const LARGEST = 3;
const ZOOM_STEP = 1.3;
const KEY_PIXELS = 60;
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/**
 * `arrange(width)` lays the drawing out for a window that wide, and gives its `size` and perhaps the
 * `smallest` scale at which it can be drawn. `draw(layer, top, bottom)` fills in the stretch that is in view.
 * Returns the `canvas`, its `controls`, and `follow(box)`, which keeps `box()` in view.
 */
export function viewport(label, arrange, draw) {
  const layer = svg("g");
  const canvas = h(
    "div",
    {
      class: "canvas",
      tabindex: 0,
      role: "group",
      "aria-label": `${label}. The arrow keys move the picture, plus and minus zoom it, and 0 fits it.`,
      onkeydown,
    },
    svg("svg", { role: "img", "aria-label": label }, layer),
  );
  let drawing = null;
  let room = [0, 0];
  let scale = 1;
  let shift = [0, 0];
  let followed = () => null;

  const padded = (axis) => drawing.size[axis] + 2 * MARGIN;
  const middle = () => room.map((side) => side / 2);
  const fitting = () =>
    clamp(Math.min(room[0] / padded(0), room[1] / padded(1)), drawing.smallest ?? 0, NATURAL);

  function update() {
    shift = shift.map((offset, axis) => {
      const spare = room[axis] - padded(axis) * scale;
      return MARGIN * scale + (spare >= 0 ? spare / 2 : clamp(offset - MARGIN * scale, spare, 0));
    });
    layer.setAttribute("transform", `translate(${shift}) scale(${scale})`);
    // While all of its height is in view, a finger on the picture scrolls the page.
    canvas.classList.toggle("tall", padded(1) * scale > room[1] + 1);
    draw(layer, -shift[1] / scale, (room[1] - shift[1]) / scale);
  }
  function move(by, factor = 1, about = middle()) {
    if (!drawing) return;
    const next = clamp(scale * factor, Math.min(fitting(), READABLE), LARGEST);
    shift = shift.map((offset, axis) => about[axis] + ((offset - about[axis]) * next) / scale + by[axis]);
    scale = next;
    update();
  }
  const zoom = (factor, about) => move([0, 0], factor, about);
  const fit = () => drawing && zoom(fitting() / scale);

  function reveal() {
    const box = drawing && followed();
    if (!box) return drawing && update();
    scale = clamp(
      scale,
      READABLE,
      Math.max(READABLE, Math.min(...room.map((side, n) => side / box.size[n]))),
    );
    shift = shift.map((offset, axis) => {
      const distance = Math.abs(offset + box.at[axis] * scale - room[axis] / 2);
      const isSeen = distance + (box.size[axis] * scale + MARGIN) / 2 <= room[axis] / 2;
      return isSeen ? offset : room[axis] / 2 - box.at[axis] * scale;
    });
    update();
  }
  function resize() {
    const width = canvas.clientWidth;
    if (!width || width === room[0]) return;
    drawing = arrange(width - 2 * MARGIN);
    room = [width, clamp(innerHeight * LARGEST_SHARE, TALLEST / 2, TALLEST)];
    scale = Math.max(fitting(), READABLE, drawing.smallest ? 1 : 0);
    room[1] = Math.ceil(clamp(padded(1) * scale, 110, room[1]));
    // A change of size inside its own observer would be reported as a loop.
    requestAnimationFrame(() => (canvas.style.height = `${room[1]}px`));
    reveal();
  }
  new ResizeObserver(resize).observe(canvas);

  function onkeydown(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const factor = { "+": ZOOM_STEP, "=": ZOOM_STEP, "-": 1 / ZOOM_STEP }[event.key];
    if (factor) zoom(factor);
    else if (event.key === "0") fit();
    else if (event.key in ARROWS) move(ARROWS[event.key].map((sign) => sign * KEY_PIXELS));
    else return;
    event.preventDefault();
  }
  watchGestures(canvas, move);

  const control = (text, name, action) => button(text, action, { "aria-label": name, title: name });
  return {
    canvas,
    controls: h(
      "span",
      { class: "zoom" },
      control("−", "Zoom out", () => zoom(1 / ZOOM_STEP)),
      control("+", "Zoom in", () => zoom(ZOOM_STEP)),
      control("Fit", "Fit the picture", fit),
    ),
    follow(box) {
      followed = box;
      reveal();
    },
  };
}

/** Calls `move(by, factor, about)` for a drag, a pinch, and the wheel with Ctrl, as which touchpads pinch. */
function watchGestures(canvas, move) {
  const pointers = new Map();
  function place(event) {
    const { left, top } = canvas.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }
  function grip() {
    const [one, other = one] = pointers.values();
    const span = Math.hypot(one[0] - other[0], one[1] - other[1]);
    return { at: [(one[0] + other[0]) / 2, (one[1] + other[1]) / 2], span: span || 1 };
  }
  canvas.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, place(event));
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!pointers.has(event.pointerId)) return;
    const before = grip();
    pointers.set(event.pointerId, place(event));
    const { at, span } = grip();
    move([at[0] - before.at[0], at[1] - before.at[1]], span / before.span, before.at);
  });
  for (const type of ["pointerup", "pointercancel"])
    canvas.addEventListener(type, (event) => pointers.delete(event.pointerId));
  canvas.addEventListener(
    "wheel",
    (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      const pixels = clamp(event.deltaY * (event.deltaMode ? 16 : 1), -30, 30);
      move([0, 0], Math.exp(-pixels / 120), place(event));
    },
    { passive: false },
  );
}
