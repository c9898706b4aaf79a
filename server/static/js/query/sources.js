// Where a query can come from besides the keyboard, the menu of examples and files; and undoing that.
import { byId, h } from "../dom.js";
import { say } from "../notices.js";
import { latestOnly } from "../service.js";
import { form } from "./controls.js";
import { readFiles } from "./files.js";

/** `examples` has a group, a title and values for each name. Returns a function that loads the first. */
export function offerExamples(store, examples) {
  const menu = byId("examples");
  const groups = new Map();
  for (const [name, { group, title }] of Object.entries(examples)) {
    if (!groups.has(group)) groups.set(group, menu.appendChild(h("optgroup", { label: group })));
    groups.get(group).append(h("option", { value: name }, title));
  }
  const load = (example) => store.replace(examples[example].values, { origin: "example", example });
  menu.addEventListener("input", () => menu.value && load(menu.value));
  store.watch(() => (menu.value = (store.draft.origin === "example" && store.draft.example) || ""));
  return () => load(Object.keys(examples)[0]);
}

/** `open(read)` takes what `readFiles` gives, and returns what should be said about it. */
export function offerFiles(open) {
  const chooser = byId("file");
  const take = latestOnly(async (signal, files) => {
    if (!files.length) return;
    say("Opening…");
    const read = await readFiles(files, Number(form.dataset.maxBody));
    signal.throwIfAborted();
    say(read.error ?? open(read), { isFault: Boolean(read.error) });
  });
  byId("open-file").addEventListener("click", () => chooser.click());
  chooser.addEventListener("change", () => {
    take([...chooser.files]);
    chooser.value = "";
  });
  // Left alone, the browser would leave the page to show a dropped file.
  for (const name of ["dragover", "drop"]) {
    addEventListener(name, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      if (name === "drop") take([...event.dataTransfer.files]);
    });
  }
}

export function offerUndo(store) {
  const [undo, redo] = [byId("undo"), byId("redo")];
  undo.addEventListener("click", () => store.undo());
  redo.addEventListener("click", () => store.redo());
  store.watch(() => {
    const focused = document.activeElement;
    undo.disabled = !store.earlier.length;
    redo.disabled = !store.later.length;
    if (focused?.disabled) (focused === undo ? redo : undo).focus();
  });
}
