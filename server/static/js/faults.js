// An error message, with a way to its position in an editor.
import { button, h } from "./dom.js";
import { holdsBase64 } from "./query/query.js";
import { sentence } from "./words.js";

/** `line` is where in `editor` the faulty text starts. */
export function faultView(fault, editor, line = 1) {
  if (!editor || !fault.line || (editor.name === "model" && holdsBase64()))
    return h("div", { class: "fault" }, h("strong", null, "Error: "), sentence(fault.error));
  const at = { line: line + fault.line - 1, column: fault.column ?? 1 };
  return h(
    "div",
    { class: "fault" },
    h("strong", null, "Error at "),
    button(`line ${at.line}, column ${at.column}`, () => select(editor, at), { class: "link" }),
    `: ${fault.message}`,
    fault.excerpt && h("pre", null, fault.excerpt),
  );
}

function select(editor, { line, column }) {
  const lines = editor.value.split("\n");
  // The server counts code points, and the editor UTF-16 units.
  const before = [...lines.slice(0, line - 1), [...(lines[line - 1] ?? "")].slice(0, column - 1).join("")];
  const offset = before.join("\n").length;
  editor.setSelectionRange(offset, offset + 1);
  editor.focus();
  if (editor.wrap === "off")
    editor.scrollTop = (line / lines.length) * editor.scrollHeight - editor.clientHeight / 2;
}

export const warningList = (warnings) =>
  warnings.length > 0 &&
  h(
    "ul",
    { class: "warnings" },
    warnings.map((text) => h("li", null, h("strong", null, "Warning: "), text)),
  );
