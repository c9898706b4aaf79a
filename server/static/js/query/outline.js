// Asking the server how it reads the query, as one types.
import { onRecovery } from "../health.js";
import { latestOnly, pause, post } from "../service.js";
import { forgetBlame } from "./controls.js";
import { showRefusal } from "./refusals.js";

const [SHORTEST_PAUSE, LONGEST_PAUSE] = [200, 800];

/**
 * After each pause in the typing, posts what `request()` gives, a path and a body, and calls `show(answer)`.
 * Returns a function that resolves to the answer for the query as it then is, or to null if the server gives
 * none: the refusal is then in view.
 */
export function followOutline(store, request, show) {
  const waiting = [];
  let [known, isSent, cost] = [null, false, 0];

  const read = latestOnly(async (signal, delay) => {
    [known, isSent] = [null, false];
    if (delay) await pause(delay);
    signal.throwIfAborted();
    isSent = true;
    const start = performance.now();
    const answer = await post(...request(), signal);
    [isSent, cost] = [false, performance.now() - start];
    forgetBlame();
    if (answer.unserved) showRefusal(answer);
    else show((known = answer));
    waiting.splice(0).forEach((resolve) => resolve(known));
  });
  // A text that takes long to read waits for a longer pause, so that it keeps fewer workers busy.
  store.watch((isAnother) => read(isAnother ? 1 : Math.min(Math.max(cost, SHORTEST_PAUSE), LONGEST_PAUSE)));
  onRecovery(() => isSent || read(0));

  return async () => {
    if (known) return known;
    if (!isSent) read(0);
    return new Promise((resolve) => waiting.push(resolve));
  };
}
