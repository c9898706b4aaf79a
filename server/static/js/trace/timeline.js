// Why the formula fails: the chain of causes, and each subformula's truth at each step.
import { button, classes, fill, fold, h, reveal } from "../dom.js";
import { stepName } from "./stepper.js";
import { count, sentence, withCode } from "../words.js";

const LONG_ROWS = 30;
const LONG_CHAIN = 6;

export function timelineView(timeline, trace, cursor) {
  if (timeline.note) return h("p", { class: "hint" }, sentence(timeline.note));
  const isLong = timeline.rows.length > LONG_ROWS;
  const extent = timeline.whole ? count(timeline.rows.length, "subformula") : "the part round the failure";
  const title = [h("span", { class: "heading" }, "Timeline"), h("span", { class: "hint" }, ` ${extent}`)];
  return h(
    "div",
    null,
    causeList(timeline.causes, cursor),
    fold(title, !isLong, () => truthTable(timeline, trace, cursor, isLong), { class: "timeline" }),
  );
}

function causeList(causes, cursor) {
  const item = ({ text, steps }, index) =>
    h(
      "li",
      null,
      button([index ? "because " : "", withCode(text)], () => cursor.moveTo(steps[0]), { class: "link" }),
    );
  const items = causes.map(item);
  if (items.length > LONG_CHAIN) {
    const hidden = items.splice(1, items.length - 3);
    const more = h(
      "li",
      null,
      button(`… ${hidden.length} more links`, () => more.replaceWith(...hidden), { class: "link hint" }),
    );
    items.splice(1, 0, more);
  }
  return h(
    "section",
    { class: "causes" },
    h("h3", { class: "heading" }, "Why it fails"),
    h("ol", null, items),
  );
}

function truthTable({ rows, causes }, { steps }, cursor, isLong) {
  const causeAt = new Map(causes.map((cause) => [cause.row, new Set(cause.steps)]));
  const failure = causes.at(-1).row;
  const parents = new Set(rows.map((row) => row.parent));
  const folded = new Set(isLong ? [...parents].filter((row) => row !== null && !causeAt.has(row)) : []);
  const table = h("table");
  const box = h("div", { class: "truths" }, table);
  const corner = h(
    "td",
    null,
    h("small", null, "step"),
    h(
      "div",
      { class: "hint" },
      ["state", "action"].find((key) => key in steps[0]),
    ),
  );
  let firstShown = null;

  function toggle(index) {
    if (!folded.delete(index)) folded.add(index);
    render();
    table.querySelector(`[data-row="${index}"]`).focus();
  }
  function rowHead({ text, depth }, index) {
    const attributes = {
      class: "twisty",
      "data-row": index,
      "aria-label": "Operands",
      "aria-expanded": `${!folded.has(index)}`,
    };
    const twisty = parents.has(index)
      ? button("", () => toggle(index), attributes)
      : h("span", { class: "twisty" });
    const head = h("th", { scope: "row", title: text }, h("div", null, twisty, h("code", null, text)));
    head.style.setProperty("--depth", depth);
    return head;
  }
  function cell({ truth }, index, position) {
    const cause = causeAt.get(index)?.has(position);
    const looks = classes({ true: truth[position] === "T", cause, failure: cause && index === failure });
    return h(
      "td",
      { class: looks, "data-step": position, onclick: () => cursor.moveTo(position) },
      h("span", null, truth[position]),
    );
  }
  const columnHead = (position) =>
    h(
      "th",
      {
        scope: "col",
        class: classes({ looping: cursor.inLoop(position) }),
        "data-step": position,
        title: stepName(steps[position]),
      },
      h("small", null, position),
      h("div", null, stepName(steps[position])),
    );

  function render() {
    const { page } = cursor;
    const shown = [];
    rows.forEach(
      ({ parent }, index) => (shown[index] = parent === null || (shown[parent] && !folded.has(parent))),
    );
    fill(
      table,
      h("thead", null, h("tr", null, corner, page.map(columnHead))),
      h(
        "tbody",
        null,
        rows.map(
          (row, index) =>
            shown[index] &&
            h(
              "tr",
              null,
              rowHead(row, index),
              page.map((position) => cell(row, index, position)),
            ),
        ),
      ),
    );
    firstShown = page[0];
    highlight();
  }
  function highlight() {
    table.querySelectorAll(".current").forEach((marked) => marked.classList.remove("current"));
    table
      .querySelectorAll(`[data-step="${cursor.position}"]`)
      .forEach((marked) => marked.classList.add("current"));
    reveal(box, table.querySelector(".current"), corner.offsetWidth);
  }
  cursor.watch(() => (cursor.page[0] === firstShown ? highlight() : render()));
  const open = rows.some(({ truth }) => truth.includes("?")) ? ", ? depends on how the run goes on" : "";
  return h(
    "div",
    null,
    box,
    h(
      "p",
      { class: "hint" },
      `T is true, F false${open}. Rings follow the causes to the failure, which is filled.`,
    ),
  );
}
