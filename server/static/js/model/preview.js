// The model by itself: its picture, and a way to step through it.
import { fill, fold, h } from "../dom.js";
import { post } from "../service.js";
import { pictureView } from "./picture.js";
import { retryView } from "./retry.js";
import { simulatorView } from "./simulator.js";
import { walkerView } from "./walker.js";

/** Resolves to `{element, failed}`. `summary` is what page/outline said of `request.model`. */
export async function modelView(request, summary, signal) {
  const place = h("div");
  let picture = null;
  let drawing = null;
  let remark = () => {};

  async function draw(signal) {
    picture = await post("page/picture", request, signal);
    drawing = picture.error ? null : pictureView(picture);
    fill(place, drawing?.element ?? retryView(picture, () => draw()));
    remark();
  }
  /** `idOf` finds a state in the picture, which may come later than the mark. */
  const marking = (idOf) => (state, from, action) => {
    remark = () => drawing?.mark(state === null ? null : idOf(state), idOf(from), action);
    remark();
  };
  await draw(signal);

  const named = (name) => picture.nodes?.find((node) => node.name === name)?.id;
  const title = [
    h("span", { class: "heading" }, "Simulate"),
    h("span", { class: "hint" }, " choose each step, or take random ones"),
  ];
  const stepping =
    summary.kind === "fsp"
      ? walkerView(
          request,
          marking((state) => state),
        )
      : summary.kind !== "kripke" && fold(title, false, () => simulatorView(request, marking(named)));
  return { element: h("div", null, place, stepping), failed: !drawing };
}
