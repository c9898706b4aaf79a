// Errors, warnings and conflicts, marked where they are in the text.
import {
  Decoration,
  EditorView,
  linter,
  lintGutter,
  setDiagnostics,
  StateEffect,
  StateField,
} from "../../vendor/codemirror.js";

const TOKEN = /^(?:"[^"]*"|[\p{L}\p{N}_$#]+|[-<>=&|:]+|.)/u;
const TINT = Decoration.line({ class: "cm-conflict" });
const setTints = StateEffect.define();
const tints = StateField.define({
  create: () => Decoration.none,
  update: (old, { effects, changes }) => effects.find((each) => each.is(setTints))?.value ?? old.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

export const marks = [linter(null), lintGutter({ hoverTime: 100 }), tints];

/** The range of the token at a 1-based line and column of code points; without a column, of the line. */
export function rangeAt(doc, { line, column }) {
  const { from, to, text } = doc.line(Math.min(Math.max(line || 1, 1), doc.lines));
  if (!column) return { from: to - text.trimStart().length, to };
  let offset = 0;
  for (let passed = 1; passed < column && offset < text.length; passed++) {
    offset += text.codePointAt(offset) > 0xffff ? 2 : 1;
  }
  return { from: from + offset, to: from + offset + (TOKEN.exec(text.slice(offset))?.[0].length ?? 0) };
}

/** The transaction that puts these marks in place of the ones before. */
export function marking(state, list) {
  const placed = list.map((mark) => ({ severity: "error", ...mark, ...rangeAt(state.doc, mark) }));
  // CodeMirror knows no conflicts, so they go as its `info`, which nothing else uses.
  const diagnostics = placed.map(({ from, to, message, severity }) => ({
    from,
    to,
    message,
    severity: severity === "conflict" ? "info" : severity,
  }));
  const lines = placed
    .filter(({ severity }) => severity === "conflict")
    .map(({ from }) => TINT.range(state.doc.lineAt(from).from));
  return state.update(setDiagnostics(state, diagnostics), {
    effects: setTints.of(Decoration.set(lines, true)),
  });
}
