// Stepping through an FSP process by choosing among its enabled actions.
import { button, fill, h } from "../dom.js";
import { faultView } from "../faults.js";
import { latestOnly, post } from "../service.js";

const ENDINGS = {
  deadlock: "No action is enabled: this is a deadlock.",
  end: "The process has ended.",
  error: "The process is in ERROR.",
};

/** `drawing` is the process's picture, if it has one. */
export function walkerView(request, drawing) {
  const body = h("div", { "aria-live": "polite" });
  const states = [];
  const go = latestOnly(async (signal, choices) => {
    const place = await post("page/walk", { ...request, choices }, signal);
    if (place.error) return fill(body, faultView(place));
    const hadFocus = body.contains(document.activeElement);
    states[choices.length] = place.state;
    drawing?.mark(place.state, states[choices.length - 1]);
    fill(
      body,
      h(
        "div",
        { class: "row enabled" },
        place.enabled.map((action, index) =>
          button(action, () => go([...choices, index]), { class: "chip" }),
        ),
        place.status in ENDINGS && h("strong", null, ENDINGS[place.status]),
      ),
      h("p", null, "So far: ", place.actions.length ? h("code", null, place.actions.join(" → ")) : "nothing"),
      place.fluents &&
        h(
          "p",
          null,
          "Fluents true now: ",
          place.fluents.length ? h("code", null, place.fluents.join(", ")) : "none",
        ),
      choices.length > 0 &&
        h(
          "div",
          { class: "row" },
          button("Undo", () => go(choices.slice(0, -1))),
          button("Start again", () => go([])),
        ),
    );
    if (hadFocus) body.querySelector("button")?.focus();
  });
  go([]);
  const title = h(
    "h3",
    { class: "heading" },
    "Step through it ",
    h("span", { class: "hint" }, "choose an enabled action"),
  );
  return h("section", { class: "walker" }, title, body);
}
