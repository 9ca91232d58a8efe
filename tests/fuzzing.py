"""Seeded random values, and damage to real inputs.

ASCSIM_TESTS_ROUNDS=N tries N times as many cases, and ASCSIM_TESTS_SEED chooses others.
"""

import copy
import os
import random
import re

ROUNDS = int(os.environ.get("ASCSIM_TESTS_ROUNDS", 1))
EDGES = [2**bits + step for bits in (4, 5, 6, 7, 8, 12, 15, 16, 31, 32) for step in (-1, 0, 1)]
_ODD_VALUES = [None, True, 0, -1, 7, 2**31, 2**63 - 1, 10**30, 1e-300, 1e300, -0.5, "", "\0\x1b测", [], {}, [[]], [0]]


def seeded(name):
    return random.Random(f"{name} {os.environ.get('ASCSIM_TESTS_SEED')}")


def number(rng, usual=range(9), odd=0.1):
    """Mostly a usual value, so that a call gets past its first checks."""
    if rng.random() > odd:
        return rng.choice(usual)
    return rng.choice([0, -1, rng.choice(EDGES), -rng.choice(EDGES), rng.randrange(300), rng.randrange(2**32)])


def damaged_text(rng, text, words):
    """With a few runs of tokens dropped, repeated or moved, and a few of the words put in."""
    tokens = re.findall(r"\w+|\s+|.", text, re.DOTALL)
    for _ in range(rng.randint(1, 5)):
        at, other, length = rng.randrange(len(tokens) + 1), rng.randrange(len(tokens) + 1), rng.choice([1, 1, 2, 5, 30])
        start, stop, new = rng.choice(
            [
                (at, at + length, []),
                (at, at, tokens[other : other + length]),
                (at, at + 1, [rng.choice(words)]),
                (at, at, [" ", rng.choice(words), " "]),
                (at, len(tokens) if rng.random() < 0.1 else at, []),
            ]
        )
        tokens[start:stop] = new
    return "".join(tokens)


def damaged_document(rng, document):
    """JSON data with a few values dropped, emptied or replaced: often by another of their type, to pass a schema."""
    document = copy.deepcopy(document)
    for _ in range(rng.randint(1, 3)):
        holder = document
        while holder:
            key = rng.choice([*holder] if isinstance(holder, dict) else range(len(holder)))
            if isinstance(holder[key], dict | list) and holder[key] and rng.random() < 0.85:
                holder = holder[key]
                continue
            numbers = int | float if isinstance(holder[key], float) else type(holder[key])
            alike = [each for each in _ODD_VALUES if isinstance(each, numbers)]
            if rng.random() < 0.15:
                del holder[key]
            else:
                holder[key] = copy.deepcopy(rng.choice(alike if rng.random() < 0.8 else _ODD_VALUES))
            break
    return document
