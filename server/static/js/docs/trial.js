// A route's example, to edit and send.
import { button, fill, h } from "../dom.js";
import { fromJson, toJson } from "../json.js";
import { latestOnly } from "../service.js";

const LINE = 60;

/** JSON with a line for each member, except where all of them fit on one. */
function laidOut(value, indent = "") {
  const short = toJson(value, 1).replace(/,\n */g, ", ").replace(/\n */g, "");
  if (short.length <= LINE || typeof value !== "object") return short;
  const [isList, inner] = [Array.isArray(value), `${indent}  `];
  const members = Object.entries(value).map(
    ([key, member]) => `${inner}${isList ? "" : `${toJson(key)}: `}${laidOut(member, inner)}`,
  );
  return `${isList ? "[" : "{"}\n${members.join(",\n")}\n${indent}${isList ? "]" : "}"}`;
}

export const jsonView = (value) => h("pre", { tabindex: 0 }, laidOut(value));

/** `request` is undefined for a route that takes no body. */
export function trialView({ method, path }, request, example) {
  const text = request && laidOut(request);
  const body = request && h("textarea", { spellcheck: "false", rows: text.split("\n").length + 2 }, text);
  const status = h("p", { class: "hint", role: "status" }, "Example answer");
  const answer = jsonView(example);

  const send = latestOnly(async (signal) => {
    fill(status, "Waiting for the answer…");
    fill(answer);
    try {
      const headers = { "Content-Type": "application/json" };
      const response = await fetch(`.${path}`, { method, headers, body: body?.value, signal });
      const isJson = response.headers.get("Content-Type")?.startsWith("application/json");
      const content = await response.text();
      fill(answer, isJson ? laidOut(fromJson(content)) : content);
      fill(
        status,
        "Answer, with ",
        h("strong", { class: response.ok ? "good" : "bad" }, `status ${response.status}`),
      );
    } catch (error) {
      if (signal.aborted) throw error;
      fill(status, h("strong", { class: "bad" }, "The server does not answer. Try it again."));
    }
  });
  return h(
    "div",
    { class: "exchange trial" },
    h(
      "div",
      null,
      body
        ? h("label", null, h("span", { class: "hint" }, "Request"), body)
        : h("p", { class: "hint" }, "No body"),
      button("Try it out", () => send(), { class: "primary" }),
    ),
    h("div", null, status, answer),
  );
}
