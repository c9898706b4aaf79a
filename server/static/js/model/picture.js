// A state graph, or a run by itself, as SVG.
import { classes, fill, h, svg } from "../dom.js";
import { count, sentence } from "../words.js";
import { placedLayout, runLayout } from "./layouts.js";
import { viewport } from "./viewport.js";

const LINE_HEIGHT = 16;

/**
 * Returns the element, and `mark(state, from, action)`, which shows where a run is and how it got there.
 * The action tells apart the edges between two states. A state of null is no state at all.
 */
export function pictureView(picture) {
  if (picture.note)
    return { element: h("p", { class: "hint" }, sentence(`no picture: ${picture.note}`)), mark() {} };
  const visited = new Set(picture.run);
  const drawn = new Set(picture.nodes.map((node) => node.id));
  const absent = h("span", { class: "absent", hidden: true }, "The current state is not drawn");
  let layout = null;
  let shown = { key: null, nodes: [], edges: [] };
  let current = {};

  function arrange(width) {
    return (layout = picture.box ? runLayout(picture, width) : placedLayout(picture));
  }
  function draw(layer, top, bottom) {
    const { key, nodes, edges } = layout.within(top, bottom);
    if (key === shown.key) return;
    shown = {
      key,
      nodes: nodes.map((node) => [node, nodeShape(node, visited.has(node.id))]),
      edges: edges.map((edge) => [edge, edgeShape(edge)]),
    };
    fill(
      layer,
      [...shown.edges, ...shown.nodes].map(([, shape]) => shape),
    );
    highlight();
  }
  function highlight() {
    const { state, from, action } = current;
    for (const [node, shape] of shown.nodes) shape.classList.toggle("current", node.id === state);
    for (const [edge, shape] of shown.edges) {
      const isNamed = action === undefined || (edge.action ?? action) === action;
      const isOnRun = edge.taken || !visited.size;
      shape.classList.toggle("current", edge.source === from && edge.target === state && isNamed && isOnRun);
    }
  }
  const view = viewport(extent(picture), arrange, draw);
  view.follow(() => layout.node(picture.run[0] ?? picture.nodes[0].id));

  function mark(state, from, action) {
    current = { state, from, action };
    absent.hidden = state === null || drawn.has(state);
    highlight();
    view.follow(() => layout.node(state));
  }
  return {
    element: h("figure", { class: "picture" }, view.canvas, caption(picture, absent, view.controls)),
    mark,
  };
}

function nodeShape({ at: [x, y], size: [width, height], lines, name, initial, cut }, visited) {
  const [left, top] = [x - width / 2, y - height / 2];
  const firstLine = y - ((lines.length - 1) * LINE_HEIGHT) / 2;
  const isAside = (line, index) =>
    index ? /^[{(…]/.test(line) : lines.length > 1 && /^step \d+$/.test(line);
  return svg(
    "g",
    { class: classes({ node: true, visited, cut }) },
    name && svg("title", null, name),
    initial && svg("path", { class: "start", d: `M${left - 13} ${top - 13}l15 15m-8 0h8v-8` }),
    svg("rect", { x: left, y: top, width, height, rx: 12 }),
    lines.map((line, index) =>
      svg("text", { x, y: firstLine + index * LINE_HEIGHT, class: isAside(line, index) && "labels" }, line),
    ),
  );
}

function edgeShape({ curve, line, tip, label, name, at, taken, looping }) {
  const points = curve ?? line;
  const [x, y] = points.at(-1);
  const [acrossX, acrossY] = [(tip[1] - y) * 0.45, (x - tip[0]) * 0.45];
  return svg(
    "g",
    { class: classes({ edge: true, taken, looping }) },
    name && svg("title", null, name),
    svg("path", { d: `M${points[0]}${curve ? "C" : "L"}${points.slice(1).join(" ")}` }),
    svg("polygon", { points: `${tip} ${x + acrossX},${y + acrossY} ${x - acrossX},${y - acrossY}` }),
    label && svg("text", { x: at[0], y: at[1] - 1 }, label),
  );
}

function extent({ nodes, states, run }) {
  if (states === null) return "Only this run is drawn";
  if (nodes.length === states) return `The model's ${count(states, "state")}`;
  return `${nodes.length} of ${count(states, "state")}, round ${run.length ? "this run" : "the start"}`;
}

function caption(picture, absent, controls) {
  const key = (kind, words) => h("span", { class: `key ${kind}` }, words);
  const hasWayIn = picture.edges.some((edge) => edge.taken && !edge.looping);
  return h(
    "figcaption",
    { class: "hint" },
    h(
      "span",
      { class: "legend" },
      h("span", null, extent(picture)),
      picture.nodes.some((node) => node.cut) && key("cut", "has transitions not drawn"),
      hasWayIn && key("taken", picture.loop === null ? "the run" : "the way in"),
      picture.loop !== null && key("looping", "the loop"),
      absent,
    ),
    controls,
  );
}
