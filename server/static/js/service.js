// Talking to the server.
import { watched } from "./health.js";
import { fromJson, toJson } from "./json.js";

/**
 * Resolves to the answer, or to `{error}` with what else the server said. There `unserved` means that
 * the query is not to blame, and may be sent again. Rejects only when aborted.
 */
export const post = (path, body, signal) => watched(send(path, body, signal));

async function send(path, body, signal) {
  try {
    const headers = { "Content-Type": "application/json" };
    const response = await fetch(path, { method: "POST", headers, body: toJson(body), signal });
    const { status } = response;
    const isJson = response.headers.get("Content-Type")?.startsWith("application/json");
    const answer = isJson
      ? fromJson(await response.text())
      : { error: `the server answered with status ${status}` };
    return status > 500 ? { error: answer.error, unserved: true } : answer;
  } catch (error) {
    if (signal?.aborted) throw error;
    return { error: "the server does not answer", unserved: true };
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

export const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
