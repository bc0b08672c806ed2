"""Logistic regression, for log-likelihood ratios."""

import numpy as np

from kiosk.ink.signature import Floats

PENALTY = 1e-3


def logistic(genuine: Floats, forged: Floats) -> Floats:
    """A factor for each column, and last a constant. The two classes weigh the same."""
    from scipy.optimize import minimize
    from scipy.special import expit

    rows = np.concatenate([genuine, forged])
    mean, scale = rows.mean(axis=0), rows.std(axis=0) + 1e-3
    sizes = [len(genuine), len(forged)]
    signed = np.c_[(rows - mean) / scale, np.ones(len(rows))] * np.repeat([1, -1], sizes)[:, None]
    weights = np.repeat([0.5 / size for size in sizes], sizes)
    penalties = np.append(np.full(len(mean), PENALTY), 0)

    def loss(factors: Floats) -> tuple[float, Floats]:
        margins = signed @ factors
        value = weights @ np.logaddexp(0, -margins) + penalties @ factors**2 / 2
        return float(value), penalties * factors - (weights * expit(-margins)) @ signed

    best = minimize(loss, np.zeros(len(penalties)), jac=True).x
    factors = best[:-1] / scale
    return np.append(factors, best[-1] - factors @ mean)
