"""The `bdd` engine: puts a specification as a question for the worker's BDDs."""

from __future__ import annotations

from riata.engines.bdd.checker import Guidance, Question, decide, find_warnings
from riata.engines.bdd.hints import derive_hints
from riata.engines.symbolic.findings import Finding
from riata.frontends.smv.linear import conjuncts, quantifiers
from riata.frontends.smv.remote import Remote
from riata.frontends.smv.specifications import Specification
from riata.options import Options
from riata.runtime.deadline import Deadline
from riata.system.tableau import violations
from riata.system.terms import FALSE


def find(
    remote: Remote, asked: Specification, hints: list[int], options: Options, deadline: Deadline
) -> Finding:
    terms, system = remote.terms, remote.system
    assert asked.term is not None
    question = _question(remote, asked)._replace(parts=[asked.term])
    if asked.logic == "CTL":
        # One path shows more of a failed universal part than of an existential one.
        parts = sorted(conjuncts(terms, asked.term, "AG"), key=lambda part: quantifiers(terms, part) == {"E"})
        question = question._replace(parts=parts)
    elif asked.logic == "LTL":
        parts = conjuncts(terms, asked.term, "G")
        tableaux = [violations(terms, system, part, system.compassion) for part in parts]
        question = question._replace(parts=parts, tableaux=tableaux)
    derived = derive_hints(terms, system) if options.hints == "auto" else []
    is_global = options.hint_mode == "global" and len(quantifiers(terms, asked.term)) < 2
    guidance = Guidance([*hints, *derived], is_global, options.stats)
    return remote.call(options.memory_bytes, deadline, decide, question, guidance)


def warnings(
    remote: Remote, asked: Specification, holds: bool, options: Options, deadline: Deadline
) -> list[str]:
    """What `find` would warn of, for a verdict that another engine reached."""
    return remote.call(options.memory_bytes, deadline, find_warnings, _question(remote, asked), holds)


def _question(remote: Remote, asked: Specification) -> Question:
    system = remote.system
    obeys_compassion = system.compassion and asked.logic == "LTL"
    any_fair_path = violations(remote.terms, system, FALSE, system.compassion) if obeys_compassion else None
    return Question(asked.logic, (), triggers=asked.triggers, any_fair_path=any_fair_path)
