// Building elements. Strings only ever become text nodes or attribute values, never markup.

export const byId = (id) => document.getElementById(id);

/** An HTML element. Attributes named `on…` are listeners; null, undefined and false are left out. */
export const h = (tag, attributes, ...children) => build(document.createElement(tag), attributes, children);

export const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

export const classes = (flags) =>
  Object.keys(flags)
    .filter((name) => flags[name])
    .join(" ");

export const button = (label, onclick, attributes) =>
  h("button", { type: "button", onclick, ...attributes }, label);

/** A fold whose content is made when it first opens. */
export function fold(title, open, content, attributes) {
  const details = h("details", { open, ...attributes }, h("summary", null, title));
  const render = () => details.open && details.children.length === 1 && details.append(content());
  details.addEventListener("toggle", render);
  render();
  return details;
}

/** Scroll a box, and not the page, so that the element can be seen. `covered` pixels at its left hide things. */
export function reveal(box, element, covered = 0) {
  const outer = box.getBoundingClientRect();
  const inner = element.getBoundingClientRect();
  if (inner.left < outer.left + covered || inner.right > outer.right) {
    box.scrollLeft += (inner.left + inner.right - outer.left - covered - outer.right) / 2;
  }
  if (inner.top < outer.top || inner.bottom > outer.bottom)
    box.scrollTop += inner.top - outer.top - outer.height / 2;
}

/** Hands text or bytes to the browser as a file to save. */
export function save(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
