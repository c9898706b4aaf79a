// The properties of a query, and the runs that check them. It holds no elements.
import { isAskedBy } from "./items.js";

/** One property. `item` says what it is now, and `asked` what it was when it last ran. */
class Check {
  asked = null;
  /** An answer for each of the page's engines, as they arrive. */
  answers = [];
  /** null, "queued", "running" or "stopped". */
  activity = null;
  /** The engines, by number, that had a longer run after the first. */
  continued = new Set();
  /** Ends the run, and all that its card has asked the server for. */
  controller = new AbortController();

  constructor(item) {
    this.item = item;
  }

  get isBusy() {
    return this.activity === "queued" || this.activity === "running";
  }

  get hasAnswers() {
    return this.answers.some(Boolean);
  }

  /** Whether the answers are about another model or formula than these values have. */
  isStale(values) {
    const { asked, item } = this;
    const isSame = asked?.key === item.key && asked.request.index === item.request.index;
    return this.hasAnswers && !(isSame && isAskedBy(asked, values));
  }
}

/**
 * A full check runs one property at a time, and those asked for singly run one at a time beside it. So one
 * page never holds more than two workers. `work(check, signal)` is one run.
 */
export class Checks {
  all = [];
  #queues = { full: Promise.resolve(), single: Promise.resolve() };
  #runs = new Map();

  /** `changed(check)` is called when one has changed, and with none when several may have. */
  constructor(changed) {
    this.changed = changed;
  }

  /** A property keeps its answers wherever it moves, and one that was edited keeps them as out of date. */
  list(items) {
    const unmatched = Map.groupBy(this.all, ({ item }) => item.key);
    const matched = items.map(({ key }) => unmatched.get(key)?.shift());
    const kept = new Set(matched);
    const dropped = new Set(this.all.filter((check) => !kept.has(check)));
    this.all = items.map((item, place) => {
      const isEdited = !matched[place] && dropped.delete(this.all[place]);
      const check = matched[place] ?? (isEdited ? this.all[place] : new Check(item));
      if (isEdited) this.#halt(check, null);
      return Object.assign(check, { item });
    });
    dropped.forEach((check) => this.#forget(check));
    this.changed();
  }

  runAll(work) {
    this.all.forEach((check) => this.#restart(check));
    this.all.forEach((check) => this.#enqueue("full", check, work));
    this.changed();
  }

  runOne(check, work) {
    this.#restart(check);
    this.continue(check, work);
  }

  /** Another run, which keeps the answers so far. */
  continue(check, work) {
    this.#halt(check, null);
    this.#enqueue("single", check, work);
    this.changed(check);
  }

  /** Ends the runs of these, and keeps what has arrived. */
  stop(checks = this.all) {
    checks.filter((check) => check.isBusy).forEach((check) => this.#halt(check, "stopped"));
    this.changed();
  }

  #halt(check, activity) {
    this.#runs.get(check)?.abort();
    this.#runs.delete(check);
    check.activity = activity;
  }

  #forget(check) {
    this.#halt(check, null);
    check.controller.abort();
  }

  #restart(check) {
    this.#forget(check);
    Object.assign(check, new Check(check.item), { asked: check.item });
  }

  #enqueue(queue, check, work) {
    if (check.asked.fault) return;
    const { signal } = this.#runs.set(check, new AbortController()).get(check);
    check.activity = "queued";
    this.#queues[queue] = this.#queues[queue].then(async () => {
      if (signal.aborted) return;
      check.activity = "running";
      this.changed(check);
      await work(check, signal).catch((error) => signal.aborted || reportError(error));
      if (signal.aborted) return;
      this.#halt(check, null);
      this.changed(check);
    });
  }
}
