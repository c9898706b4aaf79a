// The editors for requirements, and for two formulas to compare; how they were read, and what conflicts.
import { byId, fill, h } from "../dom.js";
import { faultView, markOf, warningList } from "../faults.js";
import { bindEditor, numberIn, showPartsFor } from "../query/controls.js";
import { count } from "../words.js";

/** These names stand in links, so none may change. */
export const DEFAULTS = {
  question: "sat",
  requirements: "",
  format: "ltl",
  a: "",
  b: "",
  engine: "exact",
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
  let outline = {};
  store.watch(() => showPartsFor(store.values.question));

  /** Where a member of a conflict is now, if it is still there. */
  const lineOf = ({ name, text }) => {
    const alike = (outline.requirements ?? []).filter((each) => each.text === text);
    return (alike.find((each) => each.name === name) ?? alike[0])?.line;
  };

  return {
    /** `read` is the outline or its fault, and `conflict` has the requirements to mark. */
    show(read, conflict) {
      outline = read;
      const faulty = editors[read.source?.toLowerCase()];
      const isBlank = !Object.values(textsOf(store.values)).some((text) => text.trim());
      // A conflict holds for as long as all its members are there.
      const lines = conflict.map(lineOf);
      const marks = lines.map((line) => ({
        line,
        severity: "conflict",
        message: "This is part of a conflict.",
      }));
      for (const each of Object.values(editors)) {
        const conflicts = each === editors.requirements && lines.every(Boolean) ? marks : [];
        each.setMarks(each === faulty && read.line ? [markOf(read)] : conflicts);
        if (read.names) each.setNames(read.names);
      }
      fill(byId("reading"), !isBlank && (read.error ? this.faultView(read) : facts(read, store.values)));
    },

    faultView(fault) {
      const where = ["A", "B"].includes(fault.source) && fault.line ? ` (in ${fault.source})` : "";
      return faultView({ ...fault, message: fault.message + where }, editors[fault.source?.toLowerCase()]);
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
