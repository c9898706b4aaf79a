"""Networks of processes, in FSP. Each is asked whether it can deadlock or reach an error."""

from __future__ import annotations

from riata.learners.hard_data.programs.writing import Variant


def philosophers(variant: Variant) -> str:
    """A butler keeps one of the diners from the table. The fault: he has a seat for each."""
    n, rng = variant.size, variant.rng
    seats = n - variant.holds
    diners = " || ".join(f"phil[{i}]:PHIL({rng.randint(0, 1)})" for i in range(n))
    return f"""const N = {n}
FORK = (get -> put -> FORK).
PHIL(Slow=0) = (sit -> left.get -> right.get -> EAT),
EAT = (when (Slow) eat -> left.put -> LEAVE | when (!Slow) left.put -> LEAVE),
LEAVE = (right.put -> rise -> PHIL).
BUTLER = SEATED[0],
SEATED[k:0..{seats}] = (when (k < {seats}) phil[0..N-1].sit -> SEATED[k+1]
  | when (k > 0) phil[0..N-1].rise -> SEATED[k-1]).
||TABLE = ({diners} || BUTLER
  || forall[i:0..N-1] {{phil[i].right, phil[(i+1)%N].left}}::FORK).
"""


def readers_and_writers(variant: Variant) -> str:
    """A lock counts its readers. The fault: the count wraps when nearly all of them read at once."""
    n, rng = variant.size, variant.rng
    wrap = n + 1 + rng.randint(0, 1) if variant.holds else n - rng.randint(0, 1)
    readers = " || ".join(f"reader[{i}]:USER({rng.randint(0, 1)})" for i in range(n))
    return f"""range R = 0..{n - 1}
range W = 0..{rng.randint(0, 2)}
USER(Slow=0) = (acquire -> WORK),
WORK = (when (Slow) work -> release -> USER | when (!Slow) release -> USER).
LOCK = COUNT[0],
COUNT[k:0..{wrap - 1}] = (reader[R].acquire -> COUNT[(k+1)%{wrap}]
  | reader[R].release -> COUNT[(k+{wrap - 1})%{wrap}]
  | when (k == 0) writer[w:W].acquire -> writer[w].release -> LOCK).
property EXCLUSION = READING[0],
READING[k:0..{n}] = (when (k < {n}) reader[R].acquire -> READING[k+1]
  | when (k > 0) reader[R].release -> READING[k-1]
  | when (k == 0) writer[w:W].acquire -> writer[w].release -> EXCLUSION).
||SYSTEM = ({readers} || writer[W]:USER(1) || LOCK || EXCLUSION).
"""


def credits(variant: Variant) -> str:
    """Flow control over a chain of buffers. The fault: the sender has one credit more than there is room."""
    n, rng = variant.size, variant.rng
    room, back = rng.randint(n, 2 * n), rng.randint(1, n // 2)
    granted = room + (-rng.randint(0, 1) if variant.holds else 1)
    return f"""SENDER = CREDIT[{granted}],
CREDIT[k:0..{granted}] = (when (k > 0) data[0] -> CREDIT[k-1] | credit[{back}] -> CREDIT[k+1]).
LINK(I=0) = (data[I] -> data[I+1] -> LINK).
RETURN(I=0) = (credit[I] -> credit[I+1] -> RETURN).
RECEIVER = QUEUE[0],
QUEUE[k:0..{room}] = (data[{n}] -> QUEUE[k+1] | when (k > 0) credit[0] -> QUEUE[k-1]).
||SYSTEM = (SENDER || RECEIVER || forall[i:0..{n - 1}] LINK(i) || forall[i:0..{back - 1}] RETURN(i)).
"""
