// Talking to the server, and saying when it cannot answer yet.
import { byId } from "./dom.js";
import { fromJson, toJson } from "./json.js";

const HEALTH_MILLISECONDS = 1500;
const STATUS_TEXT = {
  warming:
    "The checkers are warming up. After an install this takes a minute or two, while the kernels compile. " +
    "Your queries wait, and lose none of their time.",
  compiling:
    "Kernels are compiling for their first use. That happens once, and does not count against the time limit.",
  failing: "No checker can start. The server's log says why.",
  unreachable: "The server does not answer. What you typed is kept.",
};
let watching = false;

/** Resolves to the answer, or to `{error}` with what else the server said. Rejects only when aborted. */
export async function post(path, body, signal) {
  const slow = setInterval(watchHealth, HEALTH_MILLISECONDS);
  try {
    const headers = { "Content-Type": "application/json" };
    const response = await fetch(path, { method: "POST", headers, body: toJson(body), signal });
    const isJson = response.headers.get("Content-Type")?.startsWith("application/json");
    if (!isJson) return { error: `the server answered with status ${response.status}` };
    return fromJson(await response.text());
  } catch (error) {
    if (signal?.aborted) throw error;
    watchHealth();
    return { error: "the server does not answer" };
  } finally {
    clearInterval(slow);
  }
}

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

export async function watchHealth() {
  if (watching) return;
  watching = true;
  const banner = byId("service-status");
  for (;;) {
    const health = await fetch("health")
      .then((answer) => answer.json())
      .catch(() => ({ status: "unreachable" }));
    const status = health.compiling ? "compiling" : health.status;
    banner.hidden = status === "ok";
    if (banner.hidden) break;
    if (banner.textContent !== STATUS_TEXT[status]) banner.textContent = STATUS_TEXT[status];
    await new Promise((resume) => setTimeout(resume, HEALTH_MILLISECONDS));
  }
  watching = false;
}
