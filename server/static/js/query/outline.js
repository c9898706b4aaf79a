// Asking the server how it reads the query, as one types.
import { refuse } from "../notices.js";
import { latestOnly, onRecovery, pause, post } from "../service.js";
import { sentence } from "../words.js";
import { blameControl, forgetBlame } from "./controls.js";

const [SHORTEST_PAUSE, LONGEST_PAUSE] = [200, 800];

/**
 * Posts what `request()` gives, a path and a body, after each pause in the typing, and calls `show(answer, values)`, where
 * `values` are those that were read. Returns a function that resolves to the answer for the query as it is
 * now, or to null if there is none: the refusal is then in view, or the query has changed.
 */
export function followOutline(store, request, show) {
  let known = null;
  let cost = 0;
  const read = latestOnly(async (signal, delay) => {
    if (delay) await pause(delay);
    const [{ values }, start] = [store, performance.now()];
    const answer = await post(...request(), signal);
    cost = performance.now() - start;
    forgetBlame();
    if (answer.unserved) return showRefusal(answer);
    known = { answer, values };
    show(answer, values);
  });
  // A text that takes long to read waits for a longer pause, so that it keeps fewer workers busy.
  store.watch((isAnother) => read(isAnother ? 1 : Math.min(Math.max(cost, SHORTEST_PAUSE), LONGEST_PAUSE)));
  onRecovery(() => read(0));
  return async () => {
    const { values } = store;
    if (known?.values !== values) await read(0);
    return known?.values === values && values === store.values ? known.answer : null;
  };
}

let isServerRefusing = false;

/** Shows a fault that is not about the text in an editor. Returns whether this is one. */
export function showRefusal(fault) {
  if (!fault.unserved) return Boolean(blameControl(fault));
  isServerRefusing = true;
  refuse(sentence(fault.error));
  return true;
}

onRecovery(() => {
  if (isServerRefusing) refuse();
  isServerRefusing = false;
});
