// A failed request, with the way to send it again.
import { button, h } from "../dom.js";
import { faultView } from "../faults.js";

export const retryView = (fault, again) =>
  h("div", { class: "retry", role: "alert" }, faultView(fault), button("Try again", again));

/** Calls `change`, which replaces controls in `region`. If the focus is lost with them, `next()` gets it. */
export function keepingFocus(region, change, next) {
  const hadFocus = region.contains(document.activeElement);
  change();
  if (hadFocus && (!region.contains(document.activeElement) || document.activeElement.disabled))
    next()?.focus({ preventScroll: true });
}
