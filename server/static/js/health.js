// The banner that says when the server cannot answer yet, and why.
import { byId } from "./dom.js";

const [POLL_MILLISECONDS, PATIENCE_MILLISECONDS] = [1500, 8000];
const STATUS_TEXT = {
  warming:
    "The checkers are warming up. After an install this takes a minute or two, while the kernels compile. " +
    "Your queries wait, and lose none of their time.",
  compiling:
    "Kernels are compiling for their first use. That happens once, and does not count against the time limit.",
  busy: "The server is busy: all of its checkers are at work. Queries wait their turn, and lose none of their time.",
  full: "The server is busy, and has turned a request away. Try again when this notice goes.",
  failing: "No checker can start. The server's log says why.",
  unreachable: "The server does not answer. What you typed is kept.",
};
const recoveries = [];
let [isWatching, hasFailed, pending] = [false, false, 0];

/** Calls the listener when the server can answer again after it has not. */
export const onRecovery = (listener) => recoveries.push(listener);

/** Resolves as the request does. If that is slow, or its answer is `unserved`, the banner says why. */
export async function watched(request) {
  const slow = setInterval(watchHealth, POLL_MILLISECONDS);
  pending += 1;
  try {
    const answer = await request;
    // Not at once: a server that is well but refuses would be asked in a tight loop.
    if (answer.unserved) setTimeout(awaitRecovery, POLL_MILLISECONDS);
    return answer;
  } finally {
    pending -= 1;
    clearInterval(slow);
  }
}

function awaitRecovery() {
  hasFailed = true;
  watchHealth();
}

/** Keeps the banner up to date until the server is well. */
export function watchHealth() {
  if (!isWatching) poll();
}

async function poll() {
  isWatching = true;
  const [banner, text] = [byId("service-status"), STATUS_TEXT[await serverStatus()] ?? ""];
  banner.hidden = !text;
  if (banner.textContent !== text) banner.textContent = text;
  if (text) return setTimeout(poll, POLL_MILLISECONDS);
  if (hasFailed) recoveries.forEach((listener) => listener());
  isWatching = hasFailed = false;
}

async function serverStatus() {
  const signal = AbortSignal.timeout(PATIENCE_MILLISECONDS);
  const { status, compiling, queued, busy, workers } = await fetch("health", { signal })
    .then((answer) => answer.json())
    .catch(() => ({}));
  if (compiling) return "compiling";
  if (status !== "ok") return status in STATUS_TEXT ? status : "unreachable";
  if (pending && queued) return "busy";
  return hasFailed && busy >= workers ? "full" : "ok";
}
