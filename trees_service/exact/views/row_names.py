"""The names of the rows in subsets, joined from a table for each byte of a subset."""

from collections.abc import Sequence
from functools import lru_cache
from operator import add

_Table = list[tuple[str, ...]]  # for each value of one byte of a subset, the names of its rows


def joined(tables: Sequence[_Table], subsets: list[int]) -> list[tuple[str, ...]]:
    """The names of each subset's rows. This is much of a trace, so the usual sizes are unrolled."""
    if len(tables) == 2:
        a, b = tables
        return [a[s & 255] + b[s >> 8] for s in subsets]
    if len(tables) == 4:
        a, b, c, d = tables
        return [a[s & 255] + b[s >> 8 & 255] + (c[s >> 16 & 255] + d[s >> 24]) for s in subsets]
    half = len(tables) // 2
    bits = 8 * half
    first = joined(tables[:half], [subset & (1 << bits) - 1 for subset in subsets])
    return list(map(add, first, joined(tables[half:], [subset >> bits for subset in subsets])))


@lru_cache(maxsize=4)  # draws always have the same ids, and a front end mostly keeps its own
def byte_tables(names: tuple[str, ...]) -> list[_Table]:
    """As many as a power of two."""
    tables: list[_Table] = [[()] for _ in range(2 << (max(len(names) - 1, 0) // 16).bit_length())]
    for row, name in enumerate(names):
        last = (name,)
        tables[row // 8] += [entry + last for entry in tables[row // 8]]
    return tables
