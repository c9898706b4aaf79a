// Links. One holds the whole query after its `#`, which a browser never sends to the server.
import { say } from "../notices.js";

const VERSION = "1";
const LONGEST = 1_000_000;
/** Marks the entries of the tab's history that this page has been at. */
const VISITED = { visited: true };

const fragment = (values) => `#${new URLSearchParams({ v: VERSION, ...values })}`;

const linkedValues = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export const isLink = () => linkedValues().v === VERSION;

/** Opens another page with this query. Returns what should be said if it is too long for that. */
export function handOver(path, values, page) {
  const link = fragment(values);
  if (link.length > LONGEST) return `Open this file on the page ${page}.`;
  location.assign(path + link);
  return "";
}

/** Puts the query in the address. Returns false if it is too long for that. */
export function keepInAddress({ values, defaults }) {
  const link = fragment(
    Object.fromEntries(Object.entries(values).filter(([name, value]) => value !== defaults[name])),
  );
  history.replaceState(VISITED, "", link.length <= LONGEST ? link : location.pathname);
  return link.length <= LONGEST;
}

/** Follows the address now and whenever it changes, and calls `run()` where it holds the query. */
export function followAddress(store, run) {
  function follow() {
    const [linked, isReturn, { origin }] = [isLink() && linkedValues(), history.state?.visited, store.draft];
    // An address that one comes back to is older than what was typed since.
    if (linked && !store.holds(linked) && !(isReturn && origin === "user"))
      store.replace(linked, { origin: "link" });
    if (!linked && isReturn && origin === "link") store.undo();
    if (!linked && location.hash.includes("="))
      say("This link is damaged, and holds no query.", { isFault: true });
    if ((linked && store.holds(linked)) || store.draft.origin === "link") {
      keepInAddress(store);
      run();
    } else history.replaceState(VISITED, "", location.pathname);
  }
  let isStarted = false;
  store.watch(() => isStarted && location.hash && history.replaceState(VISITED, "", location.pathname));
  isStarted = true;
  addEventListener("hashchange", follow);
  follow();
}
