// A scrolling table of any size, of which only the cells in sight are elements.
import { fill, h } from "../dom.js";

const SPARE_PIXELS = 200;
/** Browsers lay out nothing much wider. A longer table is shown in stretches. */
const WIDEST_PIXELS = 10_000_000;
const LARGEST_SHARE_OF_NAMES = 0.42;

/**
 * Returns the element, `show(sheet)`, and `reveal(column)`, which also makes the cells anew.
 *
 * A sheet has the number of `columns`, their `width` and that of the `names` in pixels, a `head` and `rows`.
 * Each of those is `{height, name(), cell(column), class}`, where the functions make elements.
 */
export function gridView(label) {
  const table = h("table");
  const sizer = h("div", null, table);
  const attributes = { class: "grid", role: "region", "aria-label": label, tabindex: 0 };
  const box = h("div", { ...attributes, onscroll: () => draw() }, sizer);
  let [sheet, tops, drawn] = [null, [], null];
  let [start, wanted] = [0, 0];

  const namesWidth = () => Math.min(sheet.names, Math.round(box.clientWidth * LARGEST_SHARE_OF_NAMES));
  const stretch = () => Math.floor(WIDEST_PIXELS / sheet.width);

  function draw(force) {
    const { width, head, rows } = sheet;
    const [names, columns] = [namesWidth(), Math.min(sheet.columns - start, stretch())];
    sizer.style.width = `${names + columns * width}px`;
    sizer.style.height = `${head.height + tops.at(-1)}px`;
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = box;
    const first = Math.max(0, Math.floor((scrollLeft - SPARE_PIXELS) / width));
    const end = Math.min(columns, Math.ceil((scrollLeft + clientWidth + SPARE_PIXELS) / width));
    const top = tops.findLastIndex((y, row) => !row || y <= scrollTop - SPARE_PIXELS);
    const bottom = tops.findLastIndex((y) => y <= scrollTop + clientHeight + SPARE_PIXELS) + 1;
    const extent = [start, names, first, end, top, bottom].join();
    if (extent === drawn && !force) return;
    drawn = extent;
    const shown = Array.from({ length: end - first }, (_, offset) => start + first + offset);
    function line(row, index) {
      const cells = [row.name(), shown.map((column) => row.cell(column))];
      const element = h("tr", { class: row.class, "aria-rowindex": index }, cells);
      element.style.height = `${row.height}px`;
      return element;
    }
    const body = rows.slice(top, bottom).map((row, offset) => line(row, top + offset + 2));
    fill(table, h("thead", null, line(head, 1)), h("tbody", null, body));
    table.setAttribute("aria-rowcount", rows.length + 1);
    table.style.setProperty("--names", `${names}px`);
    table.style.width = `${names + shown.length * width}px`;
    sizer.style.padding = `${tops[top]}px 0 0 ${first * width}px`;
  }

  /** With its neighbours, if there is room for them. */
  function reveal(column) {
    wanted = column;
    start = column - (column % stretch());
    draw();
    const room = box.clientWidth - namesWidth() - sheet.width;
    const margin = Math.min(sheet.width, room / 2);
    const left = (column - start) * sheet.width;
    box.scrollLeft = Math.min(Math.max(box.scrollLeft, left - room + margin), left - margin);
    draw(true);
  }

  function show(given) {
    [sheet, tops] = [given, [0]];
    for (const { height } of sheet.rows) tops.push(tops.at(-1) + height);
    reveal(wanted);
  }

  new ResizeObserver(() => sheet && requestAnimationFrame(() => reveal(wanted))).observe(box);
  return { element: box, show, reveal };
}
