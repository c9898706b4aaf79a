// Errors and warnings in words, with a way to an error's position in an editor.
import { button, h } from "./dom.js";
import { onPage, sentence } from "./words.js";

/** `line` is where in `editor` the faulty text starts. */
export function faultView(fault, editor, line = 1) {
  if (!editor || !fault.line) {
    return h("div", { class: "fault" }, h("strong", null, "Error: "), sentence(onPage(fault.error)));
  }
  return h(
    "div",
    { class: "fault" },
    h("strong", null, "Error at "),
    placeLink(fault, editor, line),
    `: ${onPage(fault.message)}`,
  );
}

/** Of a formula on this `line` of the editor. A fault of the whole formula has no position of its own. */
export const formulaFaultView = ({ fault, line }, editor) =>
  faultView({ line: 1, message: fault.error, ...fault }, editor, line);

export function placeLink(fault, editor, line = 1) {
  const at = markOf(fault, line);
  const words = at.column ? `line ${at.line}, column ${at.column}` : `line ${at.line}`;
  return button(words, () => editor.goTo({ line: at.line, column: at.column ?? 1 }), { class: "link" });
}

/** The fault as a mark in an editor. */
export const markOf = (fault, line = 1) => ({
  line: line + (fault.line ?? 1) - 1,
  column: fault.column,
  message: onPage(fault.message ?? fault.error),
  severity: "error",
});

export const warningList = (warnings) =>
  warnings.length > 0 &&
  h(
    "ul",
    { class: "warnings" },
    warnings.map((text) => h("li", null, h("strong", null, "Warning: "), onPage(text))),
  );
