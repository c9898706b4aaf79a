"""Random networks, and the kernel's search of them beside one by the definition of composition."""

import random
import sys

import numpy as np

import riata
from riata.models.networks.lts import Lts
from riata.models.networks.network import Member, Network
from riata.runtime.deadline import Deadline

ALPHABET = ("tau", *"abcdef")


def random_network(rng, most_states=4):
    """With taus, ERROR, nondeterminism, priority, and now and then keys of several words."""
    members = []
    for _ in range(rng.randint(1, 4)):
        states, actions = rng.randint(1, most_states), rng.sample(range(1, len(ALPHABET)), 3)
        edges = [
            (state, rng.choice([0, *actions, *actions]), -1 if rng.random() < 0.05 else rng.randrange(states))
            for state in range(states)
            for _ in range(rng.randrange(6))
        ]
        members.append(Member("P", Lts.from_edges(ALPHABET, states, edges), frozenset(actions)))
        if rng.random() < 0.2:
            members += [Member("IDLE", Lts.from_edges(ALPHABET, 2**10, []), frozenset())] * 6
    return Network(members, rng.sample(ALPHABET, rng.choice([0, 0, 2, 5])))


def searched(network, device):
    options = riata.Options(device=device)
    search = network.search(options, keep_transitions=True).run(options, Deadline())
    assert search.device == device
    return search, search.host_transitions()


def compare_with_the_definition(network, device):
    search, (indptr, actions, targets) = searched(network, device)
    vectors = [tuple(vector) for vector in search.vectors(np.arange(search.states)).tolist()]
    depths = {network.start: 0}
    for state, vector in enumerate(vectors):
        expected = [(move.action, () if move.fails else move.target) for move in network.moves(vector)]
        row = range(indptr[state], indptr[state + 1])
        found = [(actions[edge], () if targets[edge] < 0 else vectors[targets[edge]]) for edge in row]
        assert sorted(found) == sorted(expected)
        assert len(search.path_to(state)) == depths[vector] + 1
        depths |= {target: depths[vector] + 1 for _, target in expected if target not in depths}
    assert sorted(vectors) == sorted(depths.keys() - {()})
    failing = np.repeat(np.arange(search.states), np.diff(indptr))[targets < 0]
    assert search.failing == (failing[0] if len(failing) else None)
    return search, targets


if __name__ == "__main__":  # in the CUDA simulator
    for seed in range(int(sys.argv[1])):
        sample = random_network(random.Random(seed), most_states=3)
        assert np.array_equal(compare_with_the_definition(sample, "cuda")[1], searched(sample, "cpu")[1][2])
    print("agreed")
