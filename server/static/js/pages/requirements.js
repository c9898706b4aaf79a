// The page for questions that need no model: can these requirements all hold, and how do two formulas compare?
import { byId, fill, h, save } from "../dom.js";
import { toJson } from "../json.js";
import { refuse } from "../notices.js";
import { handOver } from "../query/address.js";
import { form } from "../query/controls.js";
import { followOutline, showRefusal } from "../query/outline.js";
import { answerCard, inBrief } from "../requirements/answer_card.js";
import { DEFAULTS, request, startRequirementsForm, textsOf } from "../requirements/form.js";
import { latestOnly, post } from "../service.js";
import { mayRun, openStore, revealResults, showBusy, startWorkbench } from "../workbench.js";

const INVITATION = "These questions need no model";
const store = openStore("requirements", DEFAULTS);
const editors = startRequirementsForm(store);
/** The answer in view, with the `values` that it is about and the members of its `conflict`. */
let shown = null;

const question = (values) => toJson([values.question, values.format, textsOf(values)]);

function show(summary, card, answered = null) {
  shown = answered;
  byId("summary").textContent = summary;
  fill(byId("card"), card);
  showBusy(false);
  markStale();
}

function markStale() {
  const isStale = Boolean(shown) && question(shown.values) !== question(store.values);
  byId("stale").hidden = !isStale;
  byId("download").disabled = !shown || isStale;
}

const run = latestOnly(async (signal) => {
  if (!mayRun(store)) return;
  const { values } = store;
  const asked = form.elements.question.selectedOptions[0].text;
  const body = { ...request(values), explain: true };
  show("Checking…", h("p", { class: "panel waiting" }, "Checking"));
  showBusy(true);
  const outline = await currentOutline();
  if (signal.aborted) return;
  if (outline) editors.show(outline, []);
  const answer = outline && (outline.error ? outline : await post(`api/${values.question}`, body, signal));
  if (!answer || answer.error) {
    if (answer && !showRefusal(answer)) refuse(editors.faultView(answer));
    return show("Nothing was checked");
  }
  const conflict = outline.requirements.filter(({ name }) => answer.conflict?.includes(name));
  const card = answerCard(values.question, answer, conflict, editors.goTo);
  show(`${asked} ${inBrief(values.question, answer)}`, card, { values, answer, conflict });
  revealResults();
  const now = await currentOutline();
  if (now) editors.show(now, shown?.conflict ?? []);
});

function stop(summary) {
  run.abort();
  show(summary);
}

function open({ requirements, values, notice }) {
  if (values) return handOver("./", values, "Check");
  store.replace({ requirements: requirements.text, format: requirements.format });
  return notice;
}

store.watch((isAnother) => (isAnother ? stop(INVITATION) : markStale()));
const currentOutline = followOutline(
  store,
  () => [`page/outline/${store.values.question === "sat" ? "requirements" : "pair"}`, request(store.values)],
  (outline) => editors.show(outline, shown?.conflict ?? []),
);
byId("download").addEventListener("click", () => save("riata-answer.json", toJson(shown.answer, 2)));
startWorkbench(store, { run, stop: () => stop("Stopped"), open });
