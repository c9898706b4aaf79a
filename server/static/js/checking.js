// The pages that check a model: they list its properties, and give each to one engine or to several.
import { byId, h } from "./dom.js";
import { placeLink } from "./faults.js";
import { refuse } from "./notices.js";
import { form } from "./query/controls.js";
import { openModel, startModelForm } from "./query/model_form.js";
import { followOutline, showRefusal } from "./query/outline.js";
import { DEFAULTS, formulaLines, isBase64, problem } from "./query/problem.js";
import { showFormulaReadings, showModelReading } from "./query/readings.js";
import { Checks } from "./results/checks.js";
import { downloadResults } from "./results/download.js";
import { itemsOf, readingsOf } from "./results/items.js";
import { resultsPane } from "./results/pane.js";
import { latestOnly, post } from "./service.js";
import { mayRun, openStore, revealResults, startWorkbench } from "./workbench.js";

/**
 * `page.engines(item)` names the engines, which are asked in turn at `page.route`. `page.state(answers)` and
 * `page.card(check, actions)` show what they said, and `page.remark(checks)` may add to the tally.
 * `page.onModel(summary, model)` hears of each reading of the model.
 */
export function startChecking(page) {
  const store = openStore("model", DEFAULTS);
  const editors = startModelForm(store);
  const checks = new Checks((check) => pane.changed(check));
  let readings = 0;

  /** Runs `start()` once the query as it is now has been read, unless something prevents a check. */
  async function whenRead(signal, start) {
    if (!mayRun(store)) return;
    readings += 1;
    pane.changed();
    const outline = await currentOutline();
    readings -= 1;
    if (outline && !signal.aborted && isCheckable(outline.model ?? outline)) start();
    pane.changed();
  }

  function isCheckable(model) {
    if (!store.values.model.trim()) refuse("Write a model first, or choose an example.");
    else if (model.error && showRefusal(model)) form.querySelector("[aria-invalid=true]").focus();
    else if (model.error) {
      const place = model.line && !isBase64(store.values) && [" at ", placeLink(model, editors.model)];
      refuse(h("span", null, "Nothing was checked: the model has an error", place, "."));
    } else if (!checks.all.length)
      refuse("Write a formula to check. The model states no properties of its own.");
    else return true;
    return false;
  }

  /** Asks one engine. False if the refusal would meet every other request too. */
  async function ask(check, signal, number, choices) {
    const { request, question } = check.asked;
    const answer = await post(page.route, { ...request, ...page.choices, ...choices }, signal);
    if (answer.unserved || (page.hasEngineControl && answer.error && showRefusal(answer))) {
      showRefusal(answer);
      checks.stop();
      return false;
    }
    if (answer.result)
      answer.result = withPrediction({ ...answer.result, ...question }, check.answers[number]);
    check.answers[number] = answer;
    return true;
  }

  async function askAll(check, signal) {
    for (const [number, engine] of page.engines(check.asked).entries()) {
      pane.changed(check);
      if (!(await ask(check, signal, number, { engine }))) break;
    }
  }

  const run = latestOnly((signal) =>
    whenRead(signal, () => {
      pane.forgetChoice();
      checks.runAll(askAll);
      revealResults();
    }),
  );
  const runOne = latestOnly((signal, check, started) =>
    whenRead(signal, () => {
      if (!checks.all.includes(check)) return;
      checks.runOne(check, askAll);
      started();
    }),
  );
  const actions = {
    run: runOne,
    stop: (check) => checks.stop([check]),
    isReading: () => readings > 0,
    goOn(check, number) {
      const choices = { engine: "exact", timeout: Number(form.dataset.maxTimeout), bound: null };
      refuse();
      checks.continue(check, async (_, signal) => {
        if (await ask(check, signal, number, choices)) check.continued.add(number);
      });
    },
  };
  const pane = resultsPane(store, () => checks.all, page, actions, editors.formulas);

  store.watch((isAnother) => (isAnother ? checks.list([]) : pane.changed()));
  const currentOutline = followOutline(
    store,
    () => {
      const formulas = formulaLines(store.values).map(({ text }) => text);
      const engine = page.hasEngineControl ? store.values.engine : "auto";
      return ["page/outline", { ...problem(store.values), engine, formulas }];
    },
    (outline, values) => {
      const [model, read] = [outline.model ?? outline, readingsOf(outline, values)];
      showModelReading(store, editors.model, model);
      showFormulaReadings(editors.formulas, read, model, page.hasEngineControl && values.engine === "auto");
      if (!model.error) checks.list(itemsOf(model, read, values));
      page.onModel?.(model, problem(values).model);
    },
  );
  byId("download").addEventListener("click", () => downloadResults(checks.all, store.values, page.engines));
  startWorkbench(store, {
    run,
    stop() {
      run.abort();
      runOne.abort();
      checks.stop();
    },
    open: (read) => openModel(store, read),
  });
}

/** A longer exact run keeps the prediction that came before it, which stands until something is proved. */
function withPrediction(result, earlier) {
  const { prediction, verdict, engine } = earlier?.result ?? {};
  if (!prediction) return result;
  return { ...result, prediction, ...(result.exact || { verdict, engine }) };
}
