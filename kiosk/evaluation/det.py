"""The detection error trade-off plot: both error rates, on normal deviate scales."""

from collections.abc import Mapping
from io import BytesIO
from statistics import NormalDist

import numpy as np
from matplotlib.figure import Figure

from kiosk.evaluation.rates import error_curve
from kiosk.evaluation.summary import FUSED, Trials, score_names, scores
from kiosk.pictures.files import METADATA

TICKS = np.array([0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 40, 60]) / 100
_EDGE = 1e-6  # the scale never reaches 0 or 1
_to_share = np.vectorize(NormalDist().cdf, [float])
_to_deviate = np.vectorize(lambda it: NormalDist().inv_cdf(min(max(it, _EDGE), 1 - _EDGE)), [float])


def det_plot(runs: Mapping[str, Trials], format: str) -> bytes:
    """A panel for each run: every matcher on skilled forgeries, and the fusion on random ones."""
    columns = min(len(runs), 3)
    rows = -(-len(runs) // columns)
    figure = Figure(figsize=(5.5 * columns, 5.5 * rows), layout="constrained")
    for place, (title, trials) in enumerate(runs.items(), 1):
        axes = figure.add_subplot(rows, columns, place, title=title, box_aspect=1)
        for name in score_names(trials):
            genuine = np.concatenate(scores(trials, "genuine", name))
            for group in ("skilled", "random") if name == FUSED else ("skilled",):
                if len(forged := np.concatenate(scores(trials, group, name))):
                    axes.plot(
                        *error_curve(genuine=genuine, forged=forged),
                        label=f"{name}, {group}",
                        color="black" if name == FUSED else None,
                        linestyle="-" if group == "skilled" else "--",
                    )
        axes.plot(TICKS, TICKS, ":", color="grey", label="equal errors")
        axes.set(xlabel="Forgeries accepted (%)", ylabel="Genuine signatures refused (%)")
        axes.set_xscale("function", functions=(_to_deviate, _to_share))
        axes.set_yscale("function", functions=(_to_deviate, _to_share))
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_ticks(TICKS, [f"{100 * tick:g}" for tick in TICKS])
        axes.set(xlim=TICKS[[0, -1]], ylim=TICKS[[0, -1]])
        axes.grid(alpha=0.3)
        axes.legend(loc="best", fontsize="small")
    figure.savefig(content := BytesIO(), format=format, dpi=120, metadata=METADATA)
    return content.getvalue()
