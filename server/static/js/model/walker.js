// Stepping through an FSP process by choosing among its enabled actions.
import { button, fill, h } from "../dom.js";
import { latestOnly, post } from "../service.js";
import { keepingFocus, retryView } from "./retry.js";

const ENDINGS = {
  deadlock: "No action is enabled: this is a deadlock.",
  end: "The process has ended.",
  error: "The process is in ERROR.",
};

/** `mark` is that of the process's picture. A request that fails leaves the last place and its controls. */
export function walkerView(request, mark, signal) {
  const body = h("div", { "aria-live": "polite" });
  const trouble = h("div");
  const states = [];
  const go = latestOnly(async (latest, choices) => {
    const place = await post("page/walk", { ...request, choices }, latest);
    keepingFocus(
      section,
      () => {
        fill(trouble, place.error && retryView(place, () => go(choices)));
        if (!place.error) show(place, choices);
      },
      () => trouble.querySelector("button") ?? body.querySelector("button:enabled"),
    );
  });

  function show(place, choices) {
    states[choices.length] = place.state;
    mark(place.state, states[choices.length - 1], place.actions.at(-1));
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
      h(
        "div",
        { class: "row moves" },
        button("Undo", () => go(choices.slice(0, -1)), { disabled: !choices.length }),
        button("Start again", () => go([]), { disabled: !choices.length }),
      ),
    );
  }
  const section = h("div", { class: "walker" }, body, trouble);
  signal.addEventListener("abort", go.abort);
  go([]);
  return section;
}
