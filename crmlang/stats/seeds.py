"""Random numbers from a user's seed."""

import numpy as np

from crmlang.diagnostics import error


def generator(seed: int, *purpose: int) -> "np.random.Generator":
    if seed < 0:
        raise error("bad-option", f"a seed is 0 or more, not {seed}")
    return np.random.default_rng([seed, *purpose])
