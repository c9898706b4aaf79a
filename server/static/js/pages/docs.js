// The page on the JSON API, drawn from its OpenAPI description.
import { jsonView, trialView } from "../docs/trial.js";
import { keyTable } from "../docs/schemas.js";
import { byId, fill, fold, h } from "../dom.js";
import { offerThemes } from "../theme.js";
import { withCode } from "../words.js";

const { info, paths, components } = JSON.parse(byId("api").dataset.description);
const routes = Object.entries(paths).flatMap(([path, methods]) =>
  Object.entries(methods).map(([method, route]) => ({ ...route, path, method: method.toUpperCase() })),
);
const jsonOf = (message) => message?.content["application/json"];
const anchor = ({ path }) => path.split("/").at(-1);
const title = ({ method, path }) => [h("span", { class: "method" }, method), " ", h("code", null, path)];
const keys = (words, schema) => fold(words, false, () => keyTable(schema, components.schemas));

function routeView(route) {
  const { 200: answer, ...errors } = route.responses;
  const request = jsonOf(route.requestBody);
  return h(
    "section",
    { class: "panel route", id: anchor(route), "aria-label": route.path },
    h("h2", null, title(route)),
    h("p", null, route.summary),
    trialView(route, request?.example, jsonOf(answer).example),
    request && keys("Keys of the request", request.schema),
    keys("Keys of the answer", jsonOf(answer).schema),
    h("h3", { class: "heading" }, "Errors"),
    Object.entries(errors).map(([status, error]) =>
      fold([h("strong", null, status), " ", withCode(error.description)], false, () => errorView(error)),
    ),
  );
}

function errorView(error) {
  const { example, examples = [{ value: example }] } = jsonOf(error);
  return h(
    "div",
    null,
    Object.values(examples).map(({ value, "x-request": request }) =>
      h(
        "div",
        { class: "exchange" },
        request && h("div", null, h("p", { class: "hint" }, "Request"), jsonView(request)),
        h("div", null, h("p", { class: "hint" }, "Answer"), jsonView(value)),
      ),
    ),
    Object.entries(error.headers ?? {}).map(([name, { description }]) =>
      h("p", null, "Header ", h("code", null, name), `: ${description}`),
    ),
  );
}

offerThemes();
fill(
  byId("api"),
  h(
    "nav",
    { "aria-label": "Routes" },
    routes.map((route) => h("a", { href: `#${anchor(route)}` }, title(route))),
  ),
  h(
    "div",
    null,
    h(
      "section",
      { class: "panel" },
      h("h1", null, "The JSON API ", h("span", { class: "hint" }, `version ${info.version}`)),
      h("p", null, withCode(info.description)),
      h(
        "p",
        null,
        "Programs can read all of this in ",
        h("a", { href: "openapi.json" }, "openapi.json"),
        ".",
      ),
      keys("Keys of an error", components.schemas.Error),
    ),
    routes.map(routeView),
  ),
);
byId(location.hash.slice(1))?.scrollIntoView();
