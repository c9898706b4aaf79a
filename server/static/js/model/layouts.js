// Where a picture's states and edges lie. A layout has a `size`, `node(id)`, and `within(top, bottom)`,
// which gives the `nodes` and `edges` of that stretch, and a `key` that is the same whenever they are.

const ARROW = 9;
const ROW_GAP = 46;
const LANE = 22;

/** A graph that the server has placed. */
export function placedLayout({ size, nodes, edges }) {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  return { size, node: (id) => byId.get(id), within: () => ({ key: "", nodes, edges }) };
}

/** A run in rows that turn at their ends. Its loop returns below the last row, or along the left margin. */
export function runLayout({ nodes, edges, loop, box, label_width: labelWidth }, width) {
  const gap = Math.max(40, labelWidth + 24);
  const pitch = [box[0] + gap, box[1] + ROW_GAP];
  const left = loop === null ? 0 : LANE;
  const overhang = Math.max(0, labelWidth + 8 - box[0] / 2); // of a label beside an edge that leads down
  const fitted = Math.floor((width - left + gap) / pitch[0]);
  const columns = Math.max(1, Math.min(nodes.length, fitted));
  const rows = Math.ceil(nodes.length / columns);
  const [top, bottom] = loop === null ? [0, 0] : [LANE, LANE + (labelWidth ? 18 : 0)];

  function centre(id) {
    const row = Math.floor(id / columns);
    const column = row % 2 ? columns - 1 - (id % columns) : id % columns;
    return [left + column * pitch[0] + box[0] / 2, top + row * pitch[1] + box[1] / 2];
  }
  const node = (id) => nodes[id] && { ...nodes[id], at: centre(id), size: box, initial: id === 0 };

  function route(edge) {
    const [[x, y], [toX, toY]] = [centre(edge.source), centre(edge.target)];
    const [exit, entry] = [y + box[1] / 2, toY - box[1] / 2];
    const inwards = columns > 1 && x > left + box[0] ? -1 : 1;
    if (edge.target <= edge.source && toY === y) {
      const inset = (Math.sign(x - toX) || 1) * Math.min(16, box[0] / 4);
      const [fromX, intoX, below] = [x + inset, toX - inset, exit + LANE];
      const line = [
        [fromX, exit],
        [fromX, below],
        [intoX, below],
        [intoX, exit + ARROW],
      ];
      return { line, tip: [intoX, exit], at: [(x + toX) / 2, below + 12] };
    }
    if (edge.target < edge.source) {
      const [below, above, intoX] = [exit + LANE - 6, entry - LANE, toX - box[0] / 4];
      const line = [
        [x, exit],
        [x, below],
        [0, below],
        [0, above],
        [intoX, above],
        [intoX, entry - ARROW],
      ];
      return { line, tip: [intoX, entry], at: [Math.max(x / 2, labelWidth / 2), below + 12] };
    }
    if (toY > y) {
      const at = [x + inwards * (labelWidth / 2 + 8), (exit + entry) / 2];
      return {
        line: [
          [x, exit],
          [x, entry - ARROW],
        ],
        tip: [x, entry],
        at,
      };
    }
    const sign = Math.sign(toX - x);
    const [from, to] = [x + (sign * box[0]) / 2, toX - (sign * box[0]) / 2];
    return {
      line: [
        [from, y],
        [to - sign * ARROW, y],
      ],
      tip: [to, y],
      at: [(x + toX) / 2, y - 11],
    };
  }

  function within(from, to) {
    const first = Math.max(0, Math.floor(from / pitch[1]) - 1) * columns;
    const end = (Math.ceil(to / pitch[1]) + 1) * columns;
    const closing = loop !== null && end < edges.length ? edges.slice(-1) : [];
    return {
      key: `${columns} ${first} ${end}`,
      nodes: nodes.slice(first, end).map(({ id }) => node(id)),
      edges: [...edges.slice(first, end), ...closing].map((edge) => ({ ...edge, ...route(edge) })),
    };
  }
  const size = [
    left + columns * pitch[0] - gap + (columns === 1 ? overhang : 0),
    top + rows * pitch[1] - ROW_GAP + bottom,
  ];
  return { size, smallest: 0.2, node, within };
}
