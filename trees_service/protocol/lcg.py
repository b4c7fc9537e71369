"""The 32-bit linear congruential generator behind every random draw."""

MULTIPLIER = 1664525
INCREMENT = 1013904223
MASK = 2**32 - 1


def step(state: int) -> int:
    """The state after `state`."""
    return (MULTIPLIER * state + INCREMENT) & MASK


def skip(state: int, count: int) -> int:
    """The state `count` steps after `state`, in O(log count)."""
    multiplier, increment = MULTIPLIER, INCREMENT
    while count:
        if count & 1:
            state = (multiplier * state + increment) & MASK
        increment = (multiplier + 1) * increment & MASK
        multiplier = multiplier * multiplier & MASK
        count >>= 1
    return state


def below(state: int, bound: int) -> int:
    """The index in [0, bound) that `state` stands for."""
    return state * bound >> 32


def draws(state: int, bound: int, count: int) -> list[int]:
    """So many indices in [0, bound), from the states after `state`."""
    return [(state := MULTIPLIER * state + INCREMENT & MASK) * bound >> 32 for _ in range(count)]
