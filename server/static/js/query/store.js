// The one place that holds the query. Controls, editors, storage and the address only follow it.

const KEPT = 20;

/**
 * A draft is `{values, origin, example}`. Its origin is "example" or "link" while it is just as they gave it,
 * and otherwise "user". `example` names the example that it began as.
 */
export class Store {
  /** Drafts that were replaced, the latest last; and those that were then undone. */
  earlier = [];
  later = [];
  #listeners = [];

  constructor(defaults) {
    this.defaults = defaults;
    this.draft = this.#drafted({}, { origin: "example" });
  }

  get values() {
    return this.draft.values;
  }

  /** Calls `listener(isAnother)` now and after each change; `isAnother` unless the query was only edited. */
  watch(listener) {
    this.#listeners.push(listener);
    listener(true);
  }

  /** Whether the query is these values, with defaults for the others. */
  holds(values) {
    return Object.entries(this.#drafted(values).values).every(([name, value]) => this.values[name] === value);
  }

  edit(values) {
    this.draft = { ...this.draft, origin: "user", values: { ...this.values, ...values } };
    this.#tell(false);
  }

  /** Puts another query in this one's place, in a way that can be undone. */
  replace(values, about = { origin: "user" }) {
    const undone = this.later.filter(({ origin }) => origin === "user");
    this.earlier = [...this.earlier, ...undone, ...this.#leaving()];
    while (this.earlier.length > KEPT) {
      const example = this.earlier.findIndex(({ origin }) => origin === "example");
      this.earlier.splice(Math.max(example, 0), 1);
    }
    this.later = [];
    this.draft = this.#drafted(values, about);
    this.#tell(true);
  }

  undo() {
    this.#move(this.earlier, this.later);
  }

  redo() {
    this.#move(this.later, this.earlier);
  }

  restore({ draft, earlier, later }) {
    const complete = ({ values, ...about }) => this.#drafted(values, about);
    const isAnother = !this.holds(draft.values);
    this.draft = complete(draft);
    this.earlier = earlier.map(complete);
    this.later = later.map(complete);
    this.#tell(isAnother);
  }

  #move(from, to) {
    if (!from.length) return;
    to.push(...this.#leaving());
    this.draft = from.pop();
    this.#tell(true);
  }

  /** The draft as it is put aside, unless it is blank. */
  #leaving() {
    const origin = this.draft.origin === "example" ? "example" : "user";
    return this.holds({}) ? [] : [{ ...this.draft, origin }];
  }

  #drafted(given, about) {
    const values = { ...this.defaults };
    for (const name in values) if (typeof given[name] === "string") values[name] = given[name];
    return { ...about, values };
  }

  #tell(isAnother) {
    this.#listeners.forEach((listener) => listener(isAnother));
  }
}
