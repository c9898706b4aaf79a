// Completion of the model's names.
import {
  autocompletion,
  closeCompletion,
  keymap,
  Prec,
  selectedCompletion,
} from "../../vendor/codemirror.js";
import { isFormulaWord } from "./languages.js";

const LONGEST_NAME = 200;
const NAME = /[\p{L}_](?:[\p{L}\p{N}_$#.]|-(?=[\p{L}_])|\[(?:-?\d+|'\w+)\]|\[(?:-?\d*|'\w*)$)*$/u;

/** As much of a name as stands before the cursor: `p[1].sta`, or `"two wo`. */
function typedName(state) {
  const { head } = state.selection.main;
  const line = state.sliceDoc(state.doc.lineAt(head).from, head);
  const pieces = line.split('"');
  if (pieces.length % 2 === 0) return `"${pieces.at(-1)}`;
  const word = NAME.exec(pieces.at(-1).slice(-LONGEST_NAME));
  // In `0ub4_1` or `1st`, the letters start no name.
  return word && !/\d/.test(line.at(-word[0].length - 1) ?? "") ? word[0] : "";
}

/** Enter after a whole name starts a new line, even if longer names begin with it. */
function leaveWholeName(view) {
  const typed = typedName(view.state);
  if ([typed, `"${typed}"`].includes(selectedCompletion(view.state)?.label)) closeCompletion(view);
  return false;
}

/** `options()` gives the names, each as `{label}`. */
export function completion(options) {
  function source({ state, pos, explicit }) {
    const typed = typedName(state);
    if (!explicit && (!typed || isFormulaWord(typed))) return null;
    return { from: pos - typed.length, options: options() };
  }
  return [
    Prec.highest(keymap.of([{ key: "Enter", run: leaveWholeName }])),
    autocompletion({ override: [source], icons: false }),
  ];
}
