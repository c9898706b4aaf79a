// Keeping the query in the browser: in this tab's storage, and in the lasting one for a new tab.
import { byId } from "../dom.js";

const PAUSE_MILLISECONDS = 300;
const [TAB, LASTING] = ["sessionStorage", "localStorage"];
const [MOST_DISPLACED, LARGEST_DISPLACED] = [10, 200_000];

const size = (draft) => JSON.stringify(draft).length;
const alike = (one, other) => JSON.stringify(one.values) === JSON.stringify(other.values);
/** What is stored may be damaged. */
const drafts = (list) => (Array.isArray(list) ? list.filter((draft) => draft?.values) : []);

/** Restores the draft kept under this name, and keeps each later one. Returns whether there was one. */
export function keepDrafts(store, name) {
  // What can be undone changes seldom and may be large, so it has a key of its own.
  const [draftKey, undoKey, displacedKey] = ["draft", "undo", "displaced"].map(
    (key) => `riata-${name}-${key}`,
  );
  const draftIn = (storage) => drafts([read(storage, draftKey)])[0];
  const unsaved = new Set();
  let timer;

  function restore() {
    const storage = [TAB, LASTING].find(draftIn);
    if (!storage) return false;
    const [draft, undo] = [draftIn(storage), read(storage, undoKey)];
    const [earlier, later] = [drafts(undo?.earlier), drafts(undo?.later)];
    const isNew = (other) => ![draft, ...earlier, ...later].some((known) => alike(known, other));
    const displaced = drafts(read(storage, displacedKey)).filter(isNew);
    store.restore({ draft, earlier: [...displaced, ...earlier], later });
    return true;
  }

  /** Another tab may have written last, and be closed by now. A new tab can undo its way to that work. */
  function setOtherTabsDraftAside() {
    const [own, last] = [TAB, LASTING].map(draftIn);
    if (!own || last?.origin !== "user" || alike(own, last) || size(last) > LARGEST_DISPLACED) return;
    const others = drafts(read(LASTING, displacedKey)).filter((other) => !alike(other, last));
    write(LASTING, displacedKey, [...others, last].slice(-MOST_DISPLACED));
  }

  /** Whether the draft fits. It comes first, and then as much as fits of what can be undone. */
  function saveIn(storage) {
    if (!unsaved.has(undoKey) && write(storage, draftKey, store.draft)) return true;
    write(storage, undoKey, null);
    const fits = write(storage, draftKey, store.draft);
    let { earlier, later } = store;
    while (!write(storage, undoKey, { earlier, later }) && earlier.length + later.length) {
      const largest = [...earlier, ...later].reduce((one, other) => (size(one) > size(other) ? one : other));
      [earlier, later] = [earlier, later].map((list) => list.filter((draft) => draft !== largest));
    }
    return fits;
  }

  function save() {
    if (!unsaved.size) return;
    setOtherTabsDraftAside();
    byId("unkept").hidden = saveIn(TAB) || store.draft.origin !== "user";
    saveIn(LASTING);
    unsaved.clear();
  }

  const found = restore();
  store.watch((isAnother) => {
    unsaved.add(draftKey);
    if (isAnother) unsaved.add(undoKey);
    clearTimeout(timer);
    timer = setTimeout(save, PAUSE_MILLISECONDS);
  });
  addEventListener("pagehide", save);
  document.addEventListener("visibilitychange", save);
  addEventListener("beforeunload", (event) => {
    save();
    if (!byId("unkept").hidden) event.preventDefault();
  });
  // Back may revive this page as it was left, though another page has changed the draft since.
  addEventListener("pageshow", (event) => event.persisted && byId("unkept").hidden && restore());
  return found;
}

function read(storage, key) {
  try {
    return JSON.parse(window[storage].getItem(key));
  } catch {
    return null;
  }
}

/** False if the browser blocks the storage, or it is full. */
function write(storage, key, content) {
  try {
    window[storage].setItem(key, JSON.stringify(content));
    return true;
  } catch {
    return false;
  }
}
