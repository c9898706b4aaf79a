// The comparison page: the exact engine and both learners on the same query.
import { startChecking } from "../checking.js";
import { agreements, comparisonCard, ENGINES, EXACT } from "../results/comparison_card.js";
import { listed } from "../results/verdict.js";
import { count } from "../words.js";

startChecking({
  route: "page/check",
  engines: () => ENGINES,
  state(answers) {
    const wrong = agreements(answers).filter((agreed) => !agreed).length;
    const note = wrong > 0 && count(wrong, "learner disagrees", "learners disagree");
    return answers[EXACT] && { ...listed(answers[EXACT]), note };
  },
  card: comparisonCard,
  remark(checks) {
    const judged = checks.flatMap(({ answers }) => agreements(answers));
    const agreed = judged.filter(Boolean).length;
    return (
      judged.length > 0 && `${agreed} of ${count(judged.length, "prediction")} agreed with the exact engine`
    );
  },
});
