// Why nothing was checked: said at the control that is the cause, or else beside the main button.
import { h } from "../dom.js";
import { placeLink } from "../faults.js";
import { onRecovery } from "../health.js";
import { refuse } from "../notices.js";
import { sentence } from "../words.js";
import { blameControl } from "./controls.js";

let serversRefusal = null;
onRecovery(() => serversRefusal?.remove());

/** Shows a fault that is not about the text in an editor. Returns whether this is one. */
export function showRefusal(fault) {
  if (!fault.unserved) return Boolean(blameControl(fault));
  refuse((serversRefusal = h("span", null, sentence(fault.error))));
  return true;
}

/** For a fault that already stands under the editors. `subject` names the text, and `editor` holds it. */
export function refuseText(subject, fault, editor) {
  const control = blameControl(fault);
  if (control) return control.focus();
  const place = editor && fault.line && [" at ", placeLink(fault, editor)];
  refuse(h("span", null, `Nothing was checked: ${subject} has an error`, place || null, "."));
}
