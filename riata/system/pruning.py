"""A tableau with few successors, for engines that list them.

A monitor may claim anything, so k monitors can multiply a state's successors by 2^k. But claims occur only
positively, and a move is no worse for dropping one that neither a constraint nor an acceptance mark needs.
From the run that claims just what is true, such drops lead to a run with the same marks that is kept here.
Likewise a past monitor loses nothing by remembering all that it may.
"""

from __future__ import annotations

from riata.runtime.deadline import polling
from riata.system.tableau import Tableau
from riata.system.terms import FALSE, NEXT, Terms, subterms


def without_idle_guesses(terms: Terms, tableau: Tableau) -> Tableau:
    below = subterms(terms, [*tableau.transition, *tableau.justice], enter=lambda term: term.uses & NEXT)
    more = [terms.logic("->", meaning, remembered) for remembered, meaning in tableau.memories]
    for claim in tableau.claims:
        dropped = {claim: FALSE}
        for number in polling(below):
            op, args, type, value, _ = terms[number]
            if any(operand in dropped for operand in args):
                dropped[number] = terms.add(op, [dropped.get(a, a) for a in args], type, value)
        kept = [dropped[constraint] for constraint in tableau.transition if constraint in dropped]
        kept += [terms.logic("->", mark, dropped[mark]) for mark in tableau.justice if mark in dropped]
        more.append(terms.logic("->", claim, terms.negation(terms.join("&", kept))))
    return tableau._replace(transition=[*tableau.transition, *more])
