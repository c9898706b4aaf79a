// A text editor, on CodeMirror. The rest of the page knows only `createEditor`.
import {
  Annotation,
  bracketMatching,
  classHighlighter,
  closeCompletion,
  Compartment,
  defaultKeymap,
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  history,
  historyKeymap,
  isolateHistory,
  keymap,
  lineNumbers,
  placeholder as showPlaceholder,
  search,
  searchKeymap,
  syntaxHighlighting,
  Transaction,
} from "../../vendor/codemirror.js";
import { completion } from "./completion.js";
import { HIGHLIGHTING } from "./languages.js";
import { marking, marks, rangeAt } from "./marks.js";
import { withoutInlineStyles } from "./policy.js";

const bySetText = Annotation.define();
const [VALID, INVALID] = [[], EditorView.contentAttributes.of({ "aria-invalid": "true" })];
const leaveToForm = (view) => closeCompletion(view) || true;
const COMMON = [
  withoutInlineStyles,
  marks,
  lineNumbers(),
  highlightActiveLine(),
  highlightActiveLineGutter(),
  highlightSpecialChars(),
  history(),
  bracketMatching(),
  search({ top: true }),
  syntaxHighlighting(classHighlighter),
  // Tab has no binding, so it moves on to the next control.
  keymap.of([
    { key: "Ctrl-Enter", run: leaveToForm },
    { key: "Meta-Enter", run: leaveToForm },
    ...defaultKeymap,
    ...searchKeymap,
    ...historyKeymap,
  ]),
  EditorView.editorAttributes.of({ class: "code" }),
  // A dropped file is the page's to open.
  EditorView.domEventHandlers({ drop: (event) => event.dataTransfer.files.length > 0 }),
];

/** Whether a paste or drop left nothing but blanks of the text before it. */
function replacesAll(transaction) {
  if (!transaction.isUserEvent("input.paste") && !transaction.isUserEvent("input.drop")) return false;
  let kept = "";
  transaction.changes.iterGaps(
    (from, _, length) => (kept += transaction.startState.sliceDoc(from, from + length)),
  );
  return !kept.trim();
}

/**
 * Mounts an editor in `parent`. `id` goes on the element that takes the text, and `label` names it.
 * `onChange({replacedAll, step})` follows the user's edits, and not `setText`. `step` may be `undo` or `redo`.
 */
export function createEditor(parent, { id, label, describedBy, placeholder, wrap, onChange }) {
  const [language, hint, validity] = [new Compartment(), new Compartment(), new Compartment()];
  let [names, text, isNew, isMarked] = [[], "", true, false];

  function changed({ docChanged, transactions }) {
    if (docChanged) text = null;
    const edits = transactions.filter((each) => each.docChanged && !each.annotation(bySetText));
    if (!edits.length) return;
    const step = ["undo", "redo"].find((name) => edits[0].isUserEvent(name));
    onChange?.({ replacedAll: edits.some(replacesAll), step });
  }
  const attributes = {
    id,
    tabindex: 0,
    "aria-label": label,
    ...(describedBy && { "aria-describedby": describedBy }),
  };
  const view = new EditorView({
    parent,
    extensions: [
      completion(() => names),
      COMMON,
      language.of(HIGHLIGHTING.plain),
      hint.of(placeholder ? showPlaceholder(placeholder) : []),
      validity.of(VALID),
      wrap ? EditorView.lineWrapping : [],
      EditorView.contentAttributes.of(attributes),
      EditorView.updateListener.of(changed),
    ],
  });
  // The panels for search and going to a line are no part of a form round the editor.
  for (const type of ["input", "change", "submit"])
    view.dom.addEventListener(type, (event) => event.stopPropagation());

  function configure(compartment, extension) {
    if (compartment.get(view.state) !== extension)
      view.dispatch({ effects: compartment.reconfigure(extension) });
  }

  return {
    get text() {
      return (text ??= view.state.doc.toString());
    },

    /** One step to undo, but for the text that a new editor starts with. */
    setText(given) {
      const { doc } = view.state;
      const [insert, isStart] = [view.state.toText(given), isNew && !doc.length];
      isNew = false;
      if (insert.eq(doc)) return;
      this.setMarks([]);
      view.dispatch({
        changes: { from: 0, to: doc.length, insert },
        selection: { anchor: 0 },
        annotations: [bySetText.of(true), isolateHistory.of("full"), Transaction.addToHistory.of(!isStart)],
      });
      view.scrollDOM.scrollTo(0, 0);
    },

    setLanguage: (name) =>
      configure(language, HIGHLIGHTING[Object.hasOwn(HIGHLIGHTING, name) ? name : "plain"]),

    setNames(list) {
      names = (list ?? []).map((label) => ({ label }));
    },

    setPlaceholder(given) {
      if (given !== placeholder) configure(hint, (placeholder = given) ? showPlaceholder(given) : []);
    },

    /** Each is `{line, column?, message, severity}`, with `error`, `warning` or `conflict` as its severity. */
    setMarks(list) {
      if (isMarked || list.length) view.dispatch(marking(view.state, list));
      isMarked = list.length > 0;
      configure(validity, list.some(({ severity }) => severity === "error") ? INVALID : VALID);
    },

    goTo(place) {
      const { from, to } = rangeAt(view.state.doc, place);
      view.focus();
      view.dom.scrollIntoView({ block: "nearest" });
      view.dispatch({
        selection: { anchor: from, head: to },
        effects: EditorView.scrollIntoView(from, { yMargin: 60, xMargin: 60 }),
      });
    },

    focus: () => view.focus(),
  };
}
