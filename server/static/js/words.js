// Numbers and messages as prose.
import { h } from "./dom.js";

export { onPage } from "./messages.js";

export const count = (number, one, many = `${one}s`) =>
  `${number.toLocaleString("en")} ${number === 1 ? one : many}`;

export const sentence = (text) =>
  `${text.charAt(0).toUpperCase()}${text.slice(1)}${/[.?]$/.test(text) ? "" : "."}`;

export const duration = (seconds) =>
  seconds < 1 ? `${Number((seconds * 1000).toPrecision(2))} ms` : `${Number(seconds.toPrecision(3))} s`;

/** A learner's confidence. It never rounds to certainty, which only a proof has. */
export function confidence(chance) {
  if (chance > 0.999) return "over 99.9%";
  return chance < 0.001 ? "under 0.1%" : `${(100 * chance).toFixed(1)}%`;
}

/** Text in which the stretches between backticks are code. As in Markdown, more of them enclose one. */
export const withCode = (text) =>
  text.split(/(`+)(.*?[^`])\1(?!`)/s).map((part, index) => [part, null, h("code", null, part)][index % 3]);

export const valueText = (value) =>
  typeof value === "boolean" ? String(value).toUpperCase() : String(value);
