// What it takes to run CodeMirror under a content security policy that allows no inline styles.
import { EditorView, StyleModule } from "../../vendor/codemirror.js";

// CodeMirror would put its own rules in a <style> element. For a root without a head, such as a shadow root,
// it uses a constructed style sheet, which is allowed.
const headless = {
  ownerDocument: document,
  get adoptedStyleSheets() {
    return document.adoptedStyleSheets;
  },
  set adoptedStyleSheets(sheets) {
    document.adoptedStyleSheets = sheets;
  },
};
const { mount } = StyleModule;
StyleModule.mount = (_, modules) => mount(headless, modules);

/** Left to itself, Chromium gives text typed over a selection that selection's colour, in a style attribute. */
function typeOverSelection(event, view) {
  const selection = getSelection();
  if (event.inputType !== "insertText" || event.data === null || selection.isCollapsed) return false;
  const range = selection.getRangeAt(0);
  const from = view.posAtDOM(range.startContainer, range.startOffset);
  const to = view.posAtDOM(range.endContainer, range.endOffset);
  const insert = view.state.toText(event.data);
  view.dispatch({
    changes: { from, to, insert },
    selection: { anchor: from + insert.length },
    scrollIntoView: true,
    userEvent: "input.type",
  });
  return true;
}

export const withoutInlineStyles = EditorView.domEventHandlers({ beforeinput: typeOverSelection });
