// Talking to the server, and saying when it cannot answer yet.
import { byId } from "./dom.js";
import { fromJson, toJson } from "./json.js";

const HEALTH_MILLISECONDS = 1500;
const PATIENCE_MILLISECONDS = 8000;
const STATUS_TEXT = {
  warming:
    "The checkers are warming up. After an install this takes a minute or two, while the kernels compile. " +
    "Your queries wait, and lose none of their time.",
  compiling:
    "Kernels are compiling for their first use. That happens once, and does not count against the time limit.",
  busy: "The server is busy: all of its checkers are at work. Queries wait their turn, and lose none of their time.",
  failing: "No checker can start. The server's log says why.",
  unreachable: "The server does not answer. What you typed is kept.",
};
const recoveries = [];
let watching = false;
let pending = 0;
let hasFailed = false;

/**
 * Resolves to the answer, or to `{error}` with what else the server said. There `unserved` means that
 * the query is not to blame, and may be sent again. Rejects only when aborted.
 */
export async function post(path, body, signal) {
  const slow = setInterval(watchHealth, HEALTH_MILLISECONDS);
  pending += 1;
  try {
    const headers = { "Content-Type": "application/json" };
    const response = await fetch(path, { method: "POST", headers, body: toJson(body), signal });
    const { status } = response;
    const isJson = response.headers.get("Content-Type")?.startsWith("application/json");
    const answer = isJson
      ? fromJson(await response.text())
      : { error: `the server answered with status ${status}` };
    return status > 500 ? unserved(answer.error) : answer;
  } catch (error) {
    if (signal?.aborted) throw error;
    return unserved("the server does not answer");
  } finally {
    pending -= 1;
    clearInterval(slow);
  }
}

/** Calls the listener when the server can answer again after it has not. */
export const onRecovery = (listener) => recoveries.push(listener);

/** Wraps `work(signal, …)` so that a new call, or `abort()`, ends the one before it. */
export function latestOnly(work) {
  let controller;
  async function run(...given) {
    controller?.abort();
    const { signal } = (controller = new AbortController());
    try {
      await work(signal, ...given);
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  }
  return Object.assign(run, { abort: () => controller?.abort() });
}

export const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));

export async function watchHealth() {
  if (watching) return;
  watching = true;
  const banner = byId("service-status");
  for (;;) {
    const status = await serverStatus();
    banner.hidden = status === "ok";
    if (banner.hidden) break;
    if (banner.textContent !== STATUS_TEXT[status]) banner.textContent = STATUS_TEXT[status];
    await pause(HEALTH_MILLISECONDS);
  }
  watching = false;
  if (hasFailed) recoveries.forEach((listener) => listener());
  hasFailed = false;
}

function unserved(error) {
  // Not at once: a server that is well but refuses would be asked in a tight loop.
  setTimeout(() => {
    hasFailed = true;
    watchHealth();
  }, HEALTH_MILLISECONDS);
  return { error, unserved: true };
}

async function serverStatus() {
  const { status, compiling, queued, busy, workers } = await fetch("health", {
    signal: AbortSignal.timeout(PATIENCE_MILLISECONDS),
  })
    .then((answer) => answer.json())
    .catch(() => ({ status: "unreachable" }));
  if (compiling) return "compiling";
  const isBusy = (pending && queued) || (hasFailed && busy >= workers);
  if (status === "ok") return isBusy ? "busy" : status;
  return status in STATUS_TEXT ? status : "unreachable";
}
