"""The monitor of k-liveness (Claessen and Sörensson 2012).

A round ends once every justice literal has been true, with the stabilising constraints true all along. A fair
path ends round after round. A finite circuit with no fair path has a bound on the rounds of all its paths.
"""

from __future__ import annotations

from riata.circuits.aig import Aig
from riata.circuits.builder import Builder
from riata.engines.circuits.stabilising import Stabilised


def counting_rounds(aig: Aig, stabilised: Stabilised, most: int) -> Aig:
    """Its bad literal number k, up to `most`, says that a path ends more than k rounds."""
    builder, latches, following = Builder(aig), aig.latch_literals.tolist(), aig.next.tolist()
    unchanged = [builder.same(latches[number], following[number]) for number in stabilised.steady]
    is_stable = builder.all([*unchanged, *stabilised.true])
    met = recurring = list(dict.fromkeys([*aig.justice[0].tolist(), *aig.fairness.tolist()]))
    earlier = [builder.latch() for _ in recurring] if len(recurring) > 1 else []
    if earlier:
        met = list(map(builder.either, earlier, recurring))
    ends_round = builder.all([is_stable, *met])
    for latch, literal in zip(earlier, met, strict=False):
        builder.next[latch] = builder.all([literal, is_stable, ends_round ^ 1])
    bad = [ends_round]
    for _ in range(most):
        has_passed = builder.latch()
        builder.next[has_passed] = builder.either(has_passed, bad[-1])
        bad.append(builder.both(has_passed, ends_round))
    return builder.finish(bad=bad, constraints=aig.constraints)
