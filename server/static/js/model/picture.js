// The state graph as SVG, from the server's coordinates.
import { classes, h, reveal, svg } from "../dom.js";
import { count, sentence } from "../words.js";

const MARGIN = 16;
const LINE_HEIGHT = 16;
const FULL_HEIGHT = 505;
const SMALLEST_SCALE = 0.66;
const LARGEST_SCALE = 1.15;

/** Returns the element, and `mark(state, from)`, which shows where a run is and how it got there. */
export function pictureView(picture) {
  if (picture.note)
    return { element: h("p", { class: "hint" }, sentence(`no picture: ${picture.note}`)), mark() {} };
  const { run, loop } = picture;
  const cycle = loop === null ? [] : run.slice(loop);
  const loopEdges = new Set(cycle.map((state, index) => `${state} ${cycle[(index + 1) % cycle.length]}`));
  const visited = new Set(run);
  const nodes = new Map(picture.nodes.map((node) => [node.id, nodeShape(node, visited.has(node.id))]));
  const edges = new Map();
  for (const edge of picture.edges) {
    const key = `${edge.source} ${edge.target}`;
    edges.set(key, edgeShape(edge, loopEdges.has(key)));
  }
  const [width, height] = [picture.size[0] + 2 * MARGIN, picture.size[1] + 1.5 * MARGIN];
  const drawing = svg(
    "svg",
    { viewBox: `${-MARGIN} ${-MARGIN} ${width} ${height}`, role: "img", "aria-label": extent(picture) },
    [...edges.values()],
    [...nodes.values()],
  );
  drawing.style.minWidth = `${width * SMALLEST_SCALE}px`;
  drawing.style.maxWidth = `${width * Math.min(LARGEST_SCALE, FULL_HEIGHT / height)}px`;
  const canvas = h("div", { class: "canvas" }, drawing);

  function mark(state, from) {
    drawing.querySelectorAll(".current").forEach((shape) => shape.classList.remove("current"));
    edges.get(`${from} ${state}`)?.classList.add("current");
    nodes.get(state)?.classList.add("current");
    if (nodes.has(state)) reveal(canvas, nodes.get(state));
  }
  return {
    element: h(
      "figure",
      { class: "picture" },
      canvas,
      caption(picture, drawing.querySelector(".taken:not(.looping)")),
    ),
    mark,
  };
}

function nodeShape({ at: [x, y], size: [width, height], lines, initial, cut }, visited) {
  const [left, top] = [x - width / 2, y - height / 2];
  const firstLine = y - ((lines.length - 1) * LINE_HEIGHT) / 2;
  return svg(
    "g",
    { class: classes({ node: true, visited, cut }) },
    initial && svg("path", { class: "start", d: `M${left - 13} ${top - 13}l15 15m-8 0h8v-8` }),
    svg("rect", { x: left, y: top, width, height, rx: 12 }),
    lines.map((line, index) =>
      svg(
        "text",
        { x, y: firstLine + index * LINE_HEIGHT, class: index > 0 && line.startsWith("{") && "labels" },
        line,
      ),
    ),
  );
}

function edgeShape({ curve, tip, label, at, taken }, looping) {
  const [x, y] = curve.at(-1);
  const [acrossX, acrossY] = [(tip[1] - y) * 0.45, (x - tip[0]) * 0.45];
  return svg(
    "g",
    { class: classes({ edge: true, taken, looping }) },
    svg("path", { d: `M${curve[0]}C${curve.slice(1).join(" ")}` }),
    svg("polygon", { points: `${tip} ${x + acrossX},${y + acrossY} ${x - acrossX},${y - acrossY}` }),
    label && svg("text", { x: at[0], y: at[1] - 1 }, label),
  );
}

function extent({ nodes, states, run }) {
  if (states === null) return "Only the states of this run are drawn";
  if (nodes.length === states) return `The model's ${count(states, "state")}`;
  return `${nodes.length} of ${count(states, "state")}, round ${run.length ? "this run" : "the start"}`;
}

function caption(picture, hasWayIn) {
  const key = (kind, words) => h("span", { class: `key ${kind}` }, words);
  return h(
    "figcaption",
    { class: "hint" },
    h("span", { class: "grow" }, extent(picture)),
    picture.nodes.some((node) => node.cut) && key("cut", "has transitions not drawn"),
    hasWayIn && key("taken", picture.loop === null ? "the run" : "the way in"),
    picture.loop !== null && key("looping", "the loop"),
  );
}
