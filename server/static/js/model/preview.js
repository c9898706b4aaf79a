// The model by itself: its picture, and a way to step through it.
import { h } from "../dom.js";
import { faultView } from "../faults.js";
import { post } from "../service.js";
import { pictureView } from "./picture.js";
import { walkerView } from "./walker.js";

/** Resolves to `{element, failed}`. `summary` is what page/outline said of `request.model`. */
export async function modelView(request, summary, signal) {
  const picture = await post("page/picture", request, signal);
  const view = picture.error ? null : pictureView(picture);
  const walker = summary.kind === "fsp" && walkerView(request, view);
  return { element: h("div", null, view?.element ?? faultView(picture), walker), failed: !view };
}
