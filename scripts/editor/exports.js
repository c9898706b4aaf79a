// All of CodeMirror that server/static/js/editor uses. The bundle leaves the rest out.
export { autocompletion, closeCompletion, selectedCompletion } from "@codemirror/autocomplete";
export { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
export { jsonLanguage } from "@codemirror/lang-json";
export { yamlLanguage } from "@codemirror/lang-yaml";
export { bracketMatching, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
export { linter, lintGutter, setDiagnostics } from "@codemirror/lint";
export { search, searchKeymap } from "@codemirror/search";
export { Annotation, Compartment, Prec, StateEffect, StateField, Transaction } from "@codemirror/state";
export {
  Decoration,
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  placeholder,
} from "@codemirror/view";
export { classHighlighter } from "@lezer/highlight";
export { StyleModule } from "style-mod";
