"""How much a draft's scores say about the labels, in nats.

A count of errors, such as F1, jumps with each record, and among thousands of drafts some jump by
luck. These measures move with every score, so they need fewer records to tell gain from luck.
"""

import math

import numpy as np

from crmlang.arrays import Floats, Ints
from crmlang.native import Kernel

_count_scores = Kernel("crmlang.learn.crm.score_kernels", "count_scores", vectorise=False)

_BINS = 64
_FEW = 60  # positives at which the line and the curve count equally
# Low scores are noise. Only the best records, this many for each positive, are told apart.
_LINE_FOCUS, _CURVE_FOCUS = 2, 8
_LINE_SHARE = 1 / 8  # of all records: the line's focus is never narrower
_NOISE = 2.0  # squared bits added to the scores' variance, so that a gain needs a margin
_NO_MATCH = (0, 6, 24)  # bits under the lowest score at which the line may put no match
_RIDGE = 2.0  # on the curve's slope, in log-odds a bit
_NEWTON_STEPS = 12
_RARE_MIX = 0.6  # the line's share where positives are very rare
_LARGE_GAIN, _UNDAMPED = 60.0, 0.22  # past the first, more gain counts down to this share


def gains(scores: Floats, labels: Ints, weights: Floats) -> Floats:
    """For each row of scores. `weights` says how many records each one stands for.

    A straight line needs the fewest records, and a logistic curve is truer where there are many.
    Where positives are rare the line keeps a share, for it cares most about the very best records.
    """
    counts, steps = np.zeros((2, len(scores), _BINS)), np.empty(len(scores))
    _count_scores(scores, labels, weights, counts, steps)
    bits, hit, size = np.arange(_BINS) * steps[:, None], counts[1], counts.sum(axis=0)
    positives, total = hit[0].sum(), size[0].sum()
    above = (total - size.cumsum(axis=1)) / positives
    nats = -sum(part * math.log(part / total) for part in (positives, total - positives) if part)
    line = nats * _explained(bits, hit, size, above)
    curve = nats + _log_likelihood(bits, hit, size, above)
    rare = _RARE_MIX * max(1 - 3 * positives / total, 0)
    gain = np.maximum(curve + (line - curve) * max(rare, 1 / (1 + (positives / _FEW) ** 4)), 0)
    # Returns diminish: near perfection only noise is left, and large sets prove trifles.
    gain *= 1 - 0.2 * (gain / max(nats, 1)) ** 3
    damped = _LARGE_GAIN * np.arcsinh(gain / _LARGE_GAIN)
    return np.asarray(damped + _UNDAMPED * (gain - damped))


def _explained(bits: Floats, hit: Floats, size: Floats, above: Floats) -> Floats:
    """The squared correlation of scores and labels, or 0 if it is negative."""
    share = size / size[0].sum()
    rate = hit[0].sum() / size[0].sum()
    surplus = hit / size[0].sum() - rate * share
    focus = max(_LINE_FOCUS, _LINE_SHARE / max(rate, 1e-9))
    lowest = bits[:, 1] * np.maximum((above <= focus).argmax(axis=1), 1)
    bits, best = np.maximum(bits, lowest[:, None]), np.zeros(len(bits))
    for drop in _NO_MATCH:
        bits[:, 0] = lowest - drop
        variance = _dots(share, bits * bits) - _dots(share, bits) ** 2
        best = np.maximum(best, _dots(surplus, bits) / np.sqrt(variance + _NOISE))
    return np.asarray(best**2 / max(rate * (1 - rate), 1e-9))


def _log_likelihood(bits: Floats, hit: Floats, size: Floats, above: Floats) -> Floats:
    """Low scores and records without a match share one rate, no higher than the curve's lowest."""
    top = above < _CURVE_FOCUS
    top[:, 0] = False
    low_hit, low_size = (hit * ~top).sum(axis=1), (size * ~top).sum(axis=1)
    hit, size = hit * top, size * top
    bits = bits - (_dots(bits, size) / np.maximum(size.sum(axis=1), 1))[:, None]
    odds, slope = _logistic(bits, hit, size)
    fit = (hit * odds - size * np.logaddexp(0, odds)).sum(axis=1) - _RIDGE * slope**2 / 2
    low_odds = np.minimum(_logit(low_hit, low_size), np.where(size > 0, odds, np.inf).min(axis=1))
    return np.asarray(fit + low_hit * low_odds - low_size * np.logaddexp(0, low_odds))


def _logit(hit: Floats, size: Floats) -> Floats:
    return np.log((hit + 0.5) / (size - hit + 0.5))


def _logistic(x: Floats, hit: Floats, size: Floats) -> tuple[Floats, Floats]:
    """The fitted log-odds of each bin, and the slope, which is never negative."""
    flat = _logit(hit.sum(axis=1), size.sum(axis=1))
    level, slope, squares = flat, np.zeros(len(x)), x * x
    for _ in range(_NEWTON_STEPS):
        p = 0.5 + 0.5 * np.tanh((level[:, None] + slope[:, None] * x) / 2)
        miss, spread = hit - size * p, size * p * (1 - p)
        pull, turn = miss.sum(axis=1) + (flat - level) / 10, _dots(miss, x) - _RIDGE * slope
        a, b, c = spread.sum(axis=1) + 0.1, _dots(spread, x), _dots(spread, squares) + _RIDGE
        more_level, more_slope = (c * pull - b * turn, a * turn - b * pull) / (a * c - b * b)
        # With rare positives, a whole step overshoots.
        reach = np.abs(more_slope) * np.sqrt(c / a) + np.abs(more_level)
        share = 2 / np.maximum(reach, 2)
        level, slope = level + share * more_level, slope + share * more_slope
        if reach.max() < 0.1:
            break
    level, slope = np.where(slope > 0, level, flat), np.maximum(slope, 0)
    return level[:, None] + slope[:, None] * x, slope


def _dots(rows: Floats, others: Floats) -> Floats:
    return np.einsum("ij,ij->i", rows, others)  # type: ignore[no-any-return]
