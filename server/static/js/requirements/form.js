// The editors for requirements, and for two formulas to compare; how they were read, and what conflicts.
import { byId, fill, h } from "../dom.js";
import { faultView, markOf, warningList } from "../faults.js";
import { refuse } from "../notices.js";
import { bindEditor, numberIn, showPartsFor } from "../query/controls.js";
import { refuseText, showRefusal } from "../query/refusals.js";
import { count } from "../words.js";

/** These names stand in links, so none may change. */
export const DEFAULTS = {
  question: "sat",
  requirements: "",
  format: "ltl",
  a: "",
  b: "",
  engine: "auto",
  timeout: "",
  bound: "",
};

/** The texts that the question is about, under the names of their editors. */
export const textsOf = ({ question, requirements, a, b }) =>
  question === "sat" ? { requirements } : { a, b };

export const request = (values) => ({
  ...textsOf(values),
  format: values.format,
  engine: values.engine,
  timeout: numberIn("timeout"),
  bound: numberIn("bound"),
});

export function startRequirementsForm(store) {
  const editor = (name, label, placeholder, language) => {
    const made = bindEditor(store, name, { label, placeholder, describedBy: "reading", wrap: true });
    made.setLanguage(language);
    return made;
  };
  const editors = {
    requirements: editor(
      "requirements",
      "Requirements",
      "served: G (request -> F grant)   # a comment",
      "requirements",
    ),
    a: editor("a", "Formula A", "F G ready", "formulas"),
    b: editor("b", "Formula B", "G F ready", "formulas"),
  };
  let [outline, conflict] = [{}, []];
  store.watch((isAnother) => {
    if (isAnother) outline = {};
    showPartsFor(store.values.question);
  });

  /** Where a member of a conflict is now, if it is still there. */
  const lineOf = ({ name, text }) => {
    const alike = (outline.requirements ?? []).filter((each) => each.text === text);
    return (alike.find((each) => each.name === name) ?? alike[0])?.line;
  };

  const isBlank = () => !Object.values(textsOf(store.values)).some((text) => text.trim());
  const editorOf = (fault) => editors[fault.source?.toLowerCase()];
  const formulaOf = ({ source }) => ["A", "B"].includes(source) && source;

  function faultIn(fault) {
    const where = formulaOf(fault) && fault.line ? ` (in ${fault.source})` : "";
    return faultView({ ...fault, message: fault.message + where }, editorOf(fault));
  }

  function mark() {
    // A conflict holds for as long as all its members are there.
    const lines = conflict.map(lineOf);
    const marks = lines.map((line) => ({
      line,
      severity: "conflict",
      message: "This is part of a conflict.",
    }));
    for (const each of Object.values(editors)) {
      const conflicts = each === editors.requirements && lines.every(Boolean) ? marks : [];
      each.setMarks(each === editorOf(outline) && outline.line ? [markOf(outline)] : conflicts);
    }
  }

  return {
    /** `read` is the outline or its fault. */
    showOutline(read) {
      outline = read;
      mark();
      if (read.names) Object.values(editors).forEach((each) => each.setNames(read.names));
      fill(byId("reading"), !isBlank() && (read.error ? faultIn(read) : facts(read, store.values)));
    },

    markConflict(members) {
      conflict = members;
      mark();
    },

    /** Says why nothing was checked. */
    refuse(fault) {
      if (isBlank()) refuse("Write something to check first, or choose an example.");
      else if (fault === outline) refuseText(formulaOf(fault) || "the text", fault, editorOf(fault));
      else if (!showRefusal(fault)) refuse(faultIn(fault));
    },

    goTo: (member) => editors.requirements.goTo({ line: lineOf(member) ?? member.line ?? 1, column: 1 }),
  };
}

function facts({ requirements, names, warnings }, { question }) {
  const parts = [
    question === "sat" && count(requirements.length, "requirement"),
    `atoms: ${names.join(", ") || "none"}`,
  ];
  return [h("div", { class: "clamped" }, parts.filter(Boolean).join(" · ")), warningList(warnings)];
}
