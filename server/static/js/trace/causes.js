// Why the formula fails, or holds on a witness: the chain of causes, each a link to its step.
import { button, h } from "../dom.js";
import { sentence, withCode } from "../words.js";

const LONG_CHAIN = 7;

export function causesView({ causes, holds, caveat, note }, cursor) {
  if (note) return h("p", { class: "hint" }, sentence(note));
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
  return h(
    "section",
    { class: "causes" },
    h("h3", { class: "heading" }, holds ? "Why it holds" : "Why it fails"),
    h("ol", null, items),
    caveat && h("p", { class: "hint" }, sentence(caveat)),
  );
}
