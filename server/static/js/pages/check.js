// The main page: each property's result, and the model by itself below them.
import { startChecking } from "../checking.js";
import { showModel } from "../model/preview.js";
import { resultCard } from "../results/result_card.js";
import { listed } from "../results/verdict.js";
import { count } from "../words.js";

startChecking({
  route: "page/explain",
  choices: { explain: true },
  hasEngineControl: true,
  engines: (item) => [item.request.engine],
  state: ([answer]) => {
    const warnings = answer.result?.warnings.length;
    return { ...listed(answer), note: warnings > 0 && count(warnings, "warning") };
  },
  card: resultCard,
  onModel: showModel,
});
