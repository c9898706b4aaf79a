"""A tableau with few successors, for engines that list them.

A monitor may claim anything, so k monitors can multiply a state's successors by 2^k. But claims occur only
positively, and a move is no worse for dropping one that neither a constraint nor an acceptance mark needs.
From the run that claims just what is true, such drops lead to a run with the same marks that is kept here.
Likewise a past monitor loses nothing by remembering all that it may.
"""

from __future__ import annotations

from collections.abc import Sequence

from riata.runtime.deadline import polling
from riata.system.tableau import Tableau
from riata.system.terms import FALSE, NEXT, TRUE, Terms, subterms


def without_idle_guesses(terms: Terms, tableau: Tableau) -> Tableau:
    roots = [*tableau.transition, *tableau.justice]
    below = subterms(terms, roots, enter=lambda term: term.uses & NEXT)
    more = [terms.logic("->", meaning, remembered) for remembered, meaning in tableau.memories]
    for claim in tableau.claims:
        dropped, matters = {claim: FALSE}, {claim: TRUE}
        for number in polling(below):
            op, args, type, value, _ = terms[number]
            if any(operand in dropped for operand in args):
                dropped[number] = terms.add(op, [dropped.get(a, a) for a in args], type, value)
                matters[number] = _matters(terms, op, args, matters)
        kept = [dropped[constraint] for constraint in tableau.transition if constraint in dropped]
        kept += [terms.logic("->", mark, dropped[mark]) for mark in tableau.justice if mark in dropped]
        more.append(terms.logic("->", claim, terms.negation(terms.join("&", kept))))
        # This follows from the last, but rules a claim out before the other claims are chosen.
        more.append(terms.logic("->", claim, terms.join("|", [matters[r] for r in roots if r in matters])))
    return tableau._replace(transition=[*tableau.transition, *more])


def _matters(terms: Terms, op: str, operands: Sequence[int], matters: dict[int, int]) -> int:
    """A condition without which a term does not depend on the claim, given those of operands that read it."""
    guards = {"&": operands, "->": operands[:1]}.get(op, ())
    through = terms.join("|", [matters[operand] for operand in operands if operand in matters])
    return terms.join("&", [through, *(guard for guard in guards if guard not in matters)])
