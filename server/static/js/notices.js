// What the form says of itself: a note under its toolbar, and a refusal beside its main button.
import { byId, fill } from "./dom.js";

export function say(text, { isFault = false } = {}) {
  byId("notice").textContent = text;
  byId("notice").className = isFault ? "fault" : "hint";
}

/** With no content, takes the refusal away. */
export function refuse(...content) {
  fill(byId("refusal"), content);
}
