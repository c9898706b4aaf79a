// A position in a run, which all views of it share.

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

  /** Moves as a key says, unless it is meant for a field or has been dealt with. */
  obey(event) {
    const move = {
      ArrowLeft: () => this.back(),
      ArrowRight: () => this.forward(),
      Home: () => this.moveTo(0),
      End: () => this.moveTo(this.length - 1),
    }[event.key];
    const isModified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
    if (!move || isModified || event.defaultPrevented || event.target.matches("input")) return;
    event.preventDefault();
    move();
  }
}
