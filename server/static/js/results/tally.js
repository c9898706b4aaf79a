// The state of each property in words, and the count of them all.
import { count } from "../words.js";

const ACTIVITIES = { queued: "Waiting", running: "Checking", stopped: "Stopped" };
const TALLIES = {
  proved: "proved",
  refuted: "refuted",
  computed: "computed",
  predicted: "only predicted",
  unknown: "unknown",
  error: "not read",
  failed: "failed",
  stale: "out of date",
  stopped: "stopped",
  unchecked: "not checked",
};

/** `{kind, words, note}` for the query with these values. `answered(answers)` may give that of a result. */
export function stateOf(check, values, answered) {
  const { activity, item } = check;
  if (check.isBusy) return { kind: activity, words: ACTIVITIES[activity] };
  if (item.fault) return { kind: "error", words: "Not read" };
  if (check.isStale(values)) return { kind: "stale", words: "Out of date" };
  const found = check.hasAnswers && answered(check.answers);
  return found || { kind: activity ?? "unchecked", words: ACTIVITIES[activity] ?? "Not checked" };
}

/** `kinds` has the checks that are in each kind of state. */
export function tally(kinds) {
  const number = (kind) => kinds.get(kind)?.length ?? 0;
  if (!kinds.size) return "Nothing to check yet";
  if (kinds.size === 1 && kinds.has("unchecked"))
    return `${count(number("unchecked"), "property", "properties")} to check`;
  return Object.entries(TALLIES)
    .map(([kind, words]) => [number(kind), words])
    .concat([[number("queued") + number("running"), "to go"]])
    .filter(([found]) => found)
    .map(([found, words]) => count(found, words, words))
    .join(", ");
}
