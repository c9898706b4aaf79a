// The offer of a longer exact run, after a prediction or a time limit.
import { button, h } from "../dom.js";
import { form } from "../query/controls.js";

/** `number` is the place of the answer among the check's, and `engine` the engine that was asked for it. */
export function continuation(check, number, engine, actions) {
  const { result } = check.answers[number];
  const seconds = Number(form.dataset.maxTimeout);
  const wasExact = ["exact", "auto"].includes(engine) && result.route !== "approximate";
  const couldGetFurther = /time limit/.test(result.reason) && check.asked.request.timeout !== seconds;
  if (result.exact || check.continued.has(number) || (wasExact && !couldGetFurther)) return null;
  const focused = { "data-takes-focus": true };
  return h(
    "p",
    { class: "row" },
    check.isBusy
      ? [
          h("span", { class: "waiting", role: "status" }, "The exact engine is running"),
          button("Stop", () => actions.stop(check), focused),
        ]
      : button(`Go on with an exact run of up to ${seconds} s`, () => actions.goOn(check, number), {
          class: "primary",
          ...focused,
        }),
  );
}
