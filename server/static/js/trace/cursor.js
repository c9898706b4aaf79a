// A position in a run, which the picture, the stepper and the timeline share.

const PAGE_STEPS = 40;

export class Cursor {
  position = 0;
  /** The position before the last move, if that was one step forward. */
  from = null;
  #listeners = [];

  constructor({ steps, loop }) {
    this.length = steps.length;
    this.loop = loop;
  }

  /** The position after this one: round the loop, or null at the end of a finite run. */
  get following() {
    return this.position + 1 < this.length ? this.position + 1 : this.loop;
  }

  /** The stretch of positions that is shown at once. */
  get page() {
    const first = this.position - (this.position % PAGE_STEPS);
    return Array.from({ length: Math.min(PAGE_STEPS, this.length - first) }, (_, offset) => first + offset);
  }

  inLoop(position) {
    return this.loop !== null && position >= this.loop;
  }

  /** Calls the listener now and after every move. */
  watch(listener) {
    this.#listeners.push(listener);
    listener();
  }

  moveTo(position, from = position ? position - 1 : null) {
    if (position === null || position < 0 || position >= this.length) return;
    Object.assign(this, { position, from });
    this.#listeners.forEach((listener) => listener());
  }

  forward() {
    this.moveTo(this.following, this.position);
  }

  back() {
    this.moveTo(this.position - 1);
  }
}
