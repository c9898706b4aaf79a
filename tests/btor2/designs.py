"""Small BTOR2 designs: a few by hand, and random ones with their answers from a search of their own."""

import itertools
import random

import riata

COUNTER = """\
1 sort bitvec 1
2 sort bitvec 3
3 input 1 enable ; counter.v:2.9-2.15
4 zero 2
5 state 2 top.count
6 init 2 5 4
7 uext 2 3 2
8 add 2 5 7
9 next 2 5 8
10 constd 2 2
11 eq 1 5 10 is_two
12 and 1 11 3
13 bad 12 leaves_two
"""


def load(text):
    return riata.load({"format": "btor2", "text": text})


class RandomDesign:
    """The sorts are 1 (a bit), 2 (two bits) and 3 (an array from bit to bit, whose values are pairs)."""

    def __init__(self, seed):
        self._rng = rng = random.Random(seed)
        self._lines = ["sort bitvec 1", "sort bitvec 2", "sort array 1 1"]
        self._nodes, self._meanings = {1: [], 2: [], 3: []}, {}
        for sort, value in ((1, 0), (1, 1), (2, 0), (2, 2)):
            self._add(sort, "constd", [], lambda value=value: value, f" {value}")
        self._states, self._initial = {}, {}
        for sort in [1, 2, rng.choice([1, 3, 3])]:
            sources = [*self._nodes[sort], *(self._nodes[1] if sort == 3 else ())]
            self._states[state := self._add(sort, "state")] = sort
            if rng.random() < 0.85:
                self._initial[state] = rng.choice(sources)
                self._lines.append(f"init {sort} {state} {self._initial[state]}")
        self._inputs = {self._add(sort, "input"): sort for sort in [1, rng.choice([1, 2, 3])]}
        for _ in range(14):
            self._add_operator()
        self._next = {state: self._pick(sort) for state, sort in self._states.items() if rng.random() < 0.9}
        self._lines += [f"next {self._states[state]} {state} {value}" for state, value in self._next.items()]
        self._constraints, self._fair = ([self._pick(1) for _ in range(rng.randrange(2))] for _ in range(2))
        self._bad = [self._add(1, "and", [self._pick(1), self._pick(1)], min), rng.choice(self._nodes[1][2:])]
        self._justice = [self._pick(1) for _ in range(rng.randrange(3))]
        self._lines += [f"constraint {node}" for node in self._constraints]
        self._lines += [f"bad {node}" for node in self._bad]
        self.safety_text = self._text()
        self._lines += [f"fair {node}" for node in self._fair]
        self._lines.append(" ".join(map(str, ["justice", len(self._justice), *self._justice])))
        self.text = self._text()

    def _text(self):
        return "".join(f"{number} {line}\n" for number, line in enumerate(self._lines, 1))

    def _pick(self, sort):
        return self._rng.choice(self._nodes[sort][-5:])

    def _add(self, sort, op, operands=(), meaning=None, rest=""):
        self._lines.append(" ".join(map(str, [op, sort, *operands])) + rest)
        self._nodes[sort].append(node := len(self._lines))
        if meaning:
            self._meanings[node] = meaning, operands
        return node

    def _add_operator(self):
        operators = [
            (1, "not", [1], lambda a: 1 - a),
            (1, "or", [1, 1], max),
            (1, "ult", [2, 2], lambda a, b: int(a < b)),
            (2, "inc", [2], lambda a: (a + 1) % 4),
            (2, "concat", [1, 1], lambda a, b: 2 * a + b),
            (1, "read", [3, 1], lambda array, index: array[index]),
            (3, "write", [3, 1, 1], lambda array, index, bit: (array[0], bit) if index else (bit, array[1])),
            *((1, "eq", [sort, sort], lambda a, b: int(a == b)) for sort in (2, 3)),
            *((sort, "ite", [1, sort, sort], lambda c, a, b: a if c else b) for sort in (2, 3)),
        ]
        sort, op, sorts, meaning = self._rng.choice([o for o in operators if all(map(self._nodes.get, o[2]))])
        self._add(sort, op, [self._pick(each) for each in sorts], meaning)

    def _evaluate(self, state, inputs):
        values = dict(zip([*self._states, *self._inputs], [*state, *inputs], strict=True))
        for node, (meaning, operands) in self._meanings.items():
            values[node] = meaning(*map(values.get, operands))
        return values

    def answers(self):
        """The length of each bad state's shortest trace, whether there is a fair path, and the states."""
        domains = {1: range(2), 2: range(4), 3: list(itertools.product(range(2), repeat=2))}
        states, inputs = (
            list(itertools.product(*map(domains.get, d.values()))) for d in (self._states, self._inputs)
        )
        steps = {s: [self._evaluate(s, each) for each in inputs] for s in states}

        def is_initial(values):
            pairs = ((values[state], values[source]) for state, source in self._initial.items())
            return all(own in (given, (given, given)) for own, given in pairs)

        def successors(values):
            choices = (
                [values[self._next[n]]] if n in self._next else domains[s] for n, s in self._states.items()
            )
            return itertools.product(*choices)

        moves = {
            s: [(v, t) for v in steps[s] if all(map(v.get, self._constraints)) for t in successors(v)]
            for s in states
        }

        def distances(sources):
            found, pending = dict.fromkeys(sources, 1), list(sources)
            for state in pending:
                for _, target in moves[state]:
                    if target not in found:
                        found[target] = found[state] + 1
                        pending.append(target)
            return found

        reached = distances([state for state in states if is_initial(steps[state][0])])
        below = {state: distances([state]) for state in reached}
        lengths = [
            min((n for s, n in reached.items() for v, _ in moves[s] if v[bad]), default=None)
            for bad in self._bad
        ]
        cycles = ([v for s in below[root] for v, t in moves[s] if root in below[t]] for root in reached)
        is_fair = any(c and all(any(v[n] for v in c) for n in (*self._justice, *self._fair)) for c in cycles)
        return lengths, is_fair, len(reached)
