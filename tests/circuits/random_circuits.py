"""Tiny random circuits, and what brute force says about them and about evidence for them."""

import itertools
import random

import networkx as nx

from riata.circuits.aig import FALSE, TRUE, Aig, literals


def random_circuit(seed, *, justice=False, reset_functions=False, twins=False, properties=1):
    """It has constraints and uninitialised latches at times, and is not hashed.

    With `twins`, every latch and gate has a copy, perhaps negated, and some read the wrong side's nodes.
    """
    rng = random.Random(seed)
    inputs, latches, count = rng.randint(0, 2), rng.randint(1, 3 if twins else 5), rng.randint(0, 14)
    copies, first_latch = 1 + twins, 1 + inputs
    first_gate = first_latch + copies * latches
    pool = [[2 * node] * copies for node in range(first_latch)]
    flips = [[0, *(rng.getrandbits(1) for _ in range(twins))] for _ in range(latches)]
    pool += [
        [2 * (first_latch + copies * k + c) ^ flips[k][c] for c in range(copies)] for k in range(latches)
    ]

    def pick():
        """A literal for each copy."""
        chosen, sign = rng.choice(pool[rng.random() < 0.9 :]), rng.getrandbits(1)
        return [(chosen[0] if rng.random() < 0.1 else literal) ^ sign for literal in chosen]

    gates = []
    for _ in range(count):
        gates += zip(pick(), pick(), strict=True)
        pool.append([2 * (first_gate + len(gates) - copies + c) for c in range(copies)])
    following, reset = [], []
    for flip in flips:
        value = rng.choice([FALSE, FALSE, FALSE, TRUE, None])
        for literal, sign in zip(pick(), flip, strict=True):
            reset.append(2 * (first_latch + len(reset)) if value is None else value ^ sign)
            following.append(rng.choice(pick()) if rng.random() < 0.05 else literal ^ sign)

    def conjunction(size):
        literal = rng.choice(pick())
        for _ in range(size - 1):
            gates.append((literal, rng.choice(pick())))
            literal = 2 * (first_gate + len(gates) - 1)
        return literal

    if reset_functions:
        plain = [2 * node for node in range(first_latch)]
        for latch in rng.sample(range(len(reset)), len(reset)):
            if rng.random() < 0.5:
                gates.append((rng.choice(plain) ^ rng.getrandbits(1), plain[-1] ^ rng.getrandbits(1)))
                reset[latch] = 2 * (first_gate + len(gates) - 1) ^ rng.getrandbits(1)
            plain.append(2 * (first_latch + latch))

    def some(sizes, size, sign=0):
        return literals([conjunction(size) ^ sign for _ in range(rng.choice(sizes))])

    constraints = some([0, 0, 1, 2], 2, 1)
    bad = literals() if justice else some([properties], rng.randint(1, 3))
    recurring = tuple(some([1, 2], 1) for _ in range(properties * justice))
    fairness = some([0, 0, justice], 1)
    table = literals(itertools.chain.from_iterable(gates)).reshape(-1, 2)
    return Aig(inputs, literals(following), literals(reset), table, bad, constraints, recurring, fairness)


def evaluate(aig, state, inputs):
    """The value of each literal."""
    values = [each for value in (0, *inputs, *state) for each in (int(value), 1 - int(value))]
    for left, right in aig.gates.tolist():
        values += (1, 0) if values[left] and values[right] else (0, 1)
    return tuple(values)


def _state(aig, step):
    return step[2 * aig.first_latch : 2 * aig.first_gate : 2]


def _successor(aig, step):
    return tuple(step[literal] for literal in aig.next)


def _is_reset(aig, step):
    return _state(aig, step) == tuple(step[literal] for literal in aig.reset)


def _steps(aig):
    """By state: the values of the literals, for each input that meets the constraints."""
    states, inputs = (list(itertools.product((0, 1), repeat=n)) for n in (aig.latches, aig.inputs))
    steps = {state: [evaluate(aig, state, each) for each in inputs] for state in states}
    return {state: [s for s in some if all(s[c] for c in aig.constraints)] for state, some in steps.items()}


def reachable(aig):
    """A graph of the steps on paths. A step is the tuple of the values of all literals."""
    steps, graph = _steps(aig), nx.DiGraph()
    queue = [step for some in steps.values() for step in some if _is_reset(aig, step)]
    graph.add_nodes_from(queue)
    for step in queue:
        for later in steps[_successor(aig, step)]:
            if later not in graph:
                queue.append(later)
            graph.add_edge(step, later)
    return graph


def verdicts(aig):
    """Whether each property holds: the bad literals, then the justice sets."""
    graph = reachable(aig)
    parts = nx.strongly_connected_components(graph)
    cycles = [part for part in parts if graph.subgraph(part).number_of_edges()]
    return [not any(step[bad] for step in graph) for bad in aig.bad] + [
        not any(all(any(step[k] for step in part) for k in (*recurring, *aig.fairness)) for part in cycles)
        for recurring in aig.justice
    ]


def holds(aig):
    (verdict,) = verdicts(aig)
    return verdict


def refutes(aig, stimulus):
    """Whether it is a path that refutes the first bad literal, or, if it loops, the first justice set."""
    state, path = tuple(stimulus.initial.tolist()), []
    assert (len(state), stimulus.inputs.shape[1]) == (aig.latches, aig.inputs)
    for inputs in stimulus.inputs.tolist():
        path.append(evaluate(aig, state, inputs))
        state = _successor(aig, path[-1])
    if not (_is_reset(aig, path[0]) and all(step[c] for step in path for c in aig.constraints)):
        return False
    if stimulus.loop is None:
        return bool(path[-1][aig.bad[0]])
    cycle = path[stimulus.loop :]
    is_fair = all(any(step[k] for step in cycle) for k in (*aig.justice[0], *aig.fairness))
    return is_fair and state == _state(aig, cycle[0])


def proves(proof):
    """Whether it is what `Proof` describes."""
    aig, clauses, steps = proof.aig, list(proof.clauses), _steps(proof.aig)
    every = {step for some in steps.values() for step in some}
    good = {s for s in every if not s[aig.bad[0]] and all(any(s[k] for k in clause) for clause in clauses)}
    early, late = {step for step in every if _is_reset(aig, step)}, every
    for _ in range(proof.depth):
        if not early <= good:
            return False
        early, late = (
            {later for step in some & good for later in steps[_successor(aig, step)]}
            for some in (early, late)
        )
    return late <= good
