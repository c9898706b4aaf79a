// Why the formula fails, or holds on a witness: the chain of causes, above the table of truths.
import { button, classes, fold, h } from "../dom.js";
import { truthTable } from "./truths.js";
import { count, sentence, withCode } from "../words.js";

const LONG_ROWS = 30;
const LONG_CHAIN = 7;

export function timelineView(timeline, trace, cursor) {
  if (timeline.note) return h("p", { class: "hint" }, sentence(timeline.note));
  const { rows, causes, whole, holds, caveat } = timeline;
  const isLong = rows.length > LONG_ROWS;
  const extent = whole ? count(rows.length, "subformula") : "the part round the last cause";
  const title = [h("span", { class: "heading" }, "Timeline"), h("span", { class: "hint" }, ` ${extent}`)];
  return h(
    "div",
    { class: classes({ why: true, holds }) },
    h(
      "section",
      { class: "causes" },
      h("h3", { class: "heading" }, holds ? "Why it holds" : "Why it fails"),
      causeList(causes, cursor),
      caveat && h("p", { class: "hint" }, sentence(caveat)),
    ),
    fold(title, !isLong, () => truthTable(timeline, trace, cursor, isLong), { class: "timeline" }),
  );
}

function causeList(causes, cursor) {
  const link = ({ text, steps }, index) =>
    button([index ? "because " : "", withCode(text)], () => cursor.moveTo(steps[0]), { class: "link" });
  const items = causes.map((cause, index) => h("li", null, link(cause, index)));
  if (items.length > LONG_CHAIN) {
    const hidden = items.splice(1, items.length - 3);
    function unfold() {
      more.replaceWith(...hidden);
      hidden[0].firstChild.focus();
    }
    const more = h("li", null, button(`… ${hidden.length} more causes`, unfold, { class: "link hint" }));
    items.splice(1, 0, more);
  }
  return h("ol", null, items);
}
