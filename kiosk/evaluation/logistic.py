"""Logistic regression, for log-likelihood ratios. pyproject.toml says why it does without SciPy."""

import numpy as np

from kiosk.ink.signature import Floats

PENALTY = 1e-3
_MOST_STEPS = 500
_STEP_LENGTHS = 0.5 ** np.arange(40)


def logistic(rows: Floats, weights: Floats, most: Floats | None = None) -> Floats:
    """Fit a factor for each column, no greater than its entry in `most`, and last a constant.

    A genuine row has a positive weight and a forged row a negative one. The classes weigh the same.
    """
    mean, scale = rows.mean(axis=0), rows.std(axis=0) + 1e-3
    signed = np.c_[(rows - mean) / scale, np.ones(len(rows))] * np.sign(weights)[:, None]
    shares = weights / np.where(weights > 0, weights.clip(0).sum(), weights.clip(None, 0).sum()) / 2
    limits = np.append(np.full(len(mean), np.inf) if most is None else most * scale, np.inf)
    best = _projected_newton(signed, shares, limits)
    factors = best[:-1] / scale
    return np.append(factors, best[-1] - factors @ mean)


def _projected_newton(signed: Floats, shares: Floats, limits: Floats) -> Floats:
    """The factors of least loss within the limits, by the method of Bertsekas (1982)."""
    penalties = np.append(np.full(len(limits) - 1, PENALTY), 0)

    def loss(factors: Floats) -> float:
        return float(shares @ np.logaddexp(0, -(signed @ factors)) + penalties @ factors**2 / 2)

    best = np.minimum(limits, 0)
    for _ in range(_MOST_STEPS):
        doubts = np.exp(-np.logaddexp(0, signed @ best))
        gradient = penalties * best - (shares * doubts) @ signed
        residual = np.linalg.norm(best - np.minimum(best - gradient, limits))
        hessian = signed.T * (shares * doubts * (1 - doubts)) @ signed
        # Far from the best factors the loss can be a plane, which would give an endless step.
        hessian += np.diag(penalties + residual / 100 + 1e-12)
        # A factor that presses against its limit moves alone, so that it does not mislead the rest.
        free, step = (limits - best > residual) | (gradient > 0), gradient / hessian.diagonal()
        step[free] = np.linalg.solve(hessian[np.ix_(free, free)], gradient[free])
        trials, least = (np.minimum(best - it * step, limits) for it in _STEP_LENGTHS), loss(best)
        if (better := next((trial for trial in trials if loss(trial) < least), None)) is None:
            return best
        best = better
    raise ValueError("the calibration does not converge on these signatures")
