// Keeping the query in the browser: in this tab's storage, and in the lasting one for a new tab.
import { byId } from "../dom.js";

const PAUSE_MILLISECONDS = 300;
const STORAGES = ["sessionStorage", "localStorage"];

/** Restores the draft kept under this name, and keeps each later one. Returns whether there was one. */
export function keepDrafts(store, name) {
  // What can be undone changes seldom and may be large, so it has a key of its own.
  const [draftKey, undoKey] = [`riata-${name}-draft`, `riata-${name}-undo`];
  const unsaved = new Set();
  let timer;

  function restore() {
    const storage = STORAGES.find((each) => read(each, draftKey));
    if (!storage) return false;
    store.restore({ earlier: [], later: [], ...read(storage, undoKey), draft: read(storage, draftKey) });
    return true;
  }
  function save() {
    const { draft, earlier, later } = store;
    if (!unsaved.size) return;
    const kept = STORAGES.map((storage) => {
      if (unsaved.has(undoKey)) write(storage, undoKey, { earlier, later }) || write(storage, undoKey, null);
      if (write(storage, draftKey, draft)) return true;
      return write(storage, undoKey, null) && write(storage, draftKey, draft);
    });
    byId("unkept").hidden = kept[0] || draft.origin !== "user";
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
