// The form's controls and editors, bound to the store; and faults shown at the control that they concern.
import { byId, fill, h } from "../dom.js";
import { createEditor } from "../editor/editor.js";
import { onPage, sentence } from "../words.js";

const BOUNDED_ENGINES = ["bmc", "smt"];

export const form = byId("query");
const controls = [...form.querySelectorAll("input[name], select[name]")];

export function bindControls(store) {
  for (const control of controls) {
    const value = () => (control.type === "checkbox" ? (control.checked ? "yes" : "no") : control.value);
    control.addEventListener("input", () => store.edit({ [control.name]: value() }));
  }
  let shown = {};
  store.watch(() => {
    const changed = controls.filter(({ name }) => shown[name] !== store.values[name]);
    shown = store.values;
    const { engine, bound } = form.elements;
    bound.closest("label").hidden = !(isShown(engine) && BOUNDED_ENGINES.includes(shown.engine));
    for (const control of changed) {
      show(control, shown[control.name]);
      showFault(control, numberFault(control));
    }
  });
}

/** The editor for one of the store's values, in the element `NAME-editor`. */
export function bindEditor(store, name, { onReplaced, ...settings }) {
  let [shown, arrived] = [null, null];
  const editor = createEditor(byId(`${name}-editor`), {
    id: name,
    ...settings,
    onChange({ replacedAll, step }) {
      shown = editor.text;
      const neighbour = { undo: store.earlier, redo: store.later }[step]?.at(-1);
      // Ctrl+Z straight after an example or a file brings back the whole query, and not just this text.
      if (store.values === arrived && neighbour?.values[name] === shown) store[step]();
      else if (replacedAll && onReplaced) onReplaced(shown);
      else store.edit({ [name]: shown });
    },
  });
  store.watch((isAnother) => {
    if (isAnother) arrived = store.values;
    if (shown !== store.values[name]) editor.setText((shown = store.values[name]));
  });
  return editor;
}

/** Shows each part of the form that is marked `data-for` only if that lists this word. */
export function showPartsFor(word) {
  for (const part of form.querySelectorAll("[data-for]"))
    part.hidden = !part.dataset.for.split(" ").includes(word);
}

/** The number in a control, or null if it is empty, hidden or wrong. */
export function numberIn(name) {
  const control = form.elements[name];
  return control.value.trim() && isShown(control) && !numberFault(control) ? Number(control.value) : null;
}

/** The first control that does not hold the number that it should. */
export const firstFaultyControl = () => controls.find((control) => isShown(control) && numberFault(control));

/** Shows the server's refusal at the control that it names. Returns that control, if there is one. */
export function blameControl({ field, message, error }) {
  const control = controls.find((each) => each.name === field && isShown(each));
  if (control) showFault(control, sentence(onPage(message ?? error)));
  return control;
}

export function forgetBlame() {
  for (const control of controls) showFault(control, numberFault(control));
}

const isShown = (control) => !control.closest("[hidden]");

function show(control, value) {
  if (control.type === "checkbox") control.checked = value !== "no";
  else if (control.value !== value) {
    const isUnlisted = control.options && ![...control.options].some((option) => option.value === value);
    if (isUnlisted) control.append(h("option", { value }, value));
    control.value = value;
  }
}

// A control of type number would hide what was typed, if that is no number.
function numberFault({ value, inputMode, dataset: { least, most } }) {
  const [text, number] = [value.trim(), Number(value)];
  if (!most || !text) return null;
  const top = Number(most).toLocaleString("en");
  if (inputMode === "decimal") {
    return /^[\d.e-]+$/i.test(text) && number > 0 && number <= most
      ? null
      : `Give a number above 0, up to ${top}.`;
  }
  return /^\d+$/.test(text) && number >= least && number <= most
    ? null
    : `Give a whole number from ${least} to ${top}.`;
}

function showFault(control, words) {
  const [id, label] = [`${control.name}-fault`, control.closest("label")];
  byId(id)?.remove();
  control.setAttribute("aria-invalid", Boolean(words));
  control.setAttribute("aria-describedby", id);
  if (words) label.after(fill(h("span", { id, class: "fault control-fault", role: "alert" }), words));
}
