// A JSON Schema as a table of keys.
import { h } from "../dom.js";
import { withCode } from "../words.js";

const nameOf = (schema) => schema.$ref?.split("/").at(-1);
const choicesOf = (schema) => schema.anyOf ?? schema.oneOf ?? [schema];

function typeText(schema) {
  if (schema.anyOf ?? schema.oneOf) {
    return choicesOf(schema)
      .filter((one) => one.type !== "null")
      .map(typeText)
      .join(" or ");
  }
  const values = schema.enum ?? (schema.const && [schema.const]);
  if (values) return values.map(String).join(", ");
  if (schema.type === "array") return `list of ${typeText(schema.items)}`;
  return nameOf(schema) ?? [schema.type ?? "any"].flat().join(" or ");
}

function row(name, schema, isRequired) {
  const meaning = [schema, ...choicesOf(schema)].find((one) => one.description)?.description ?? "";
  return h(
    "tr",
    null,
    h("th", { scope: "row" }, h("code", null, name), isRequired && h("span", { class: "hint" }, " required")),
    h("td", { class: "hint" }, typeText(schema), schema.default != null && `; default ${schema.default}`),
    h("td", null, withCode(meaning)),
  );
}

/** A class lists the keys that it inherits first, so its own begin at the first that is required. */
function rows({ properties, required }) {
  const all = Object.entries(properties).map(([name, key]) => row(name, key, required.includes(name)));
  const start = Object.keys(properties).findIndex((name) => required.includes(name));
  return [...all.slice(start), ...all.slice(0, start)];
}

/** The keys of the schema, then those of each of the `named` schemas that it refers to. */
export function keyTable(schema, named) {
  const reached = new Set(choicesOf(schema).map((one) => named[nameOf(one)] ?? one));
  for (const { properties } of reached) {
    const entries = Object.values(properties).flatMap((key) => choicesOf(key.items ?? key));
    entries.filter(nameOf).forEach((entry) => reached.add(named[nameOf(entry)]));
  }
  const tables = [...reached].map((one) =>
    h(
      "table",
      { class: "keys" },
      reached.size > 1 &&
        h(
          "caption",
          null,
          Object.keys(named).find((name) => named[name] === one),
        ),
      rows(one),
    ),
  );
  return h("div", null, tables);
}
