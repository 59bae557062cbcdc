"""Pictures of tables, drawn with Matplotlib."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes

from ._errors import fault
from ._table import Status, Table

STRONG, FAINT = "#1f5fa8", "#8d96a0"


def plot(table: Table, ax: Axes | None, top: int | None) -> Axes:
    if "rank" not in table and "lower" not in table:
        raise fault("table", "has no intervals, curve or scores to draw")
    if ax is None:
        _, ax = plt.subplots(layout="constrained")
    if "band_lower" in table:
        _curve(table, ax)
    elif "rank" in table:
        _scores(table, ax, 5 if top is None else top)
    else:
        _intervals(table, ax, 20 if top is None else top)
    ax.spines[["top", "right"]].set_visible(False)
    if ax.get_legend_handles_labels()[0]:
        # Above the axes, where its markers cannot be taken for data.
        place: dict[str, Any] = {"loc": "lower right", "bbox_to_anchor": (1, 1), "borderaxespad": 0, "borderpad": 0.2}
        ax.legend(**place, ncols=2, frameon=False, fontsize="small", handletextpad=0.3, columnspacing=1)
    return ax


def _intervals(table: Table, ax: Axes, top: int) -> None:
    """The most significant rows. The colour follows the adjusted p-value, since they were picked from many."""
    shown = table.take(table["status"] == Status.OK).top(top)
    adjusted = next(name for name in ("p_westfall_young", "p_holm", "p_value") if name in shown)
    heights, is_clear = np.arange(len(shown)), shown[adjusted] < 0.05
    for rows, colour, label in ((is_clear, STRONG, f"{adjusted} < 0.05"), (~is_clear, FAINT, f"{adjusted} ≥ 0.05")):
        if rows.any():
            ax.hlines(heights[rows], shown["lower"][rows], shown["upper"][rows], color=colour, linewidth=2)
            ax.plot(shown["estimate"][rows], heights[rows], "o", color=colour, markersize=5, label=label)
    ax.axvline(0, color="black", linewidth=0.7)
    ax.set_yticks(heights, [str(label) for label in shown.labels], parse_math=False)
    ax.set_ylim(max(len(shown), 1) - 0.4, -0.6)
    has_smooth_terms = "basis_size" in shown and (shown["basis_size"] > 2).any()
    ax.set_xlabel("estimate (mean square of a smooth term)" if has_smooth_terms else "estimate")


def _curve(table: Table, ax: Axes) -> None:
    table = table.take(np.argsort(table["x"]))
    for prefix, opacity, label in (("band_", 0.15, "simultaneous"), ("", 0.3, "pointwise")):
        bounds = table[f"{prefix}lower"], table[f"{prefix}upper"]
        ax.fill_between(table["x"], *bounds, color=STRONG, alpha=opacity, linewidth=0, label=label)
    ax.plot(table["x"], table["estimate"], color=STRONG)
    ax.axhline(0, color="black", linewidth=0.7)
    ax.set(xlabel="x", ylabel="centred effect")


def _scores(table: Table, ax: Axes, top: int) -> None:
    """`adjusted_score`, which decides the ranks, against the position of each column."""
    chosen = table["selected"]
    for rows, colour, size, label in ((~chosen, FAINT, 2, None), (chosen, STRONG, 4, "selected")):
        points = table["column"][rows], table["adjusted_score"][rows]
        ax.plot(*points, "o", color=colour, markersize=size, markeredgewidth=0, label=label, rasterized=label is None)
    best = table.take(table["status"] == Status.OK).top(top)
    for name, column, score in zip(best.labels, best["column"], best["adjusted_score"], strict=True):
        ax.annotate(str(name), (column, score), (4, 2), textcoords="offset points", fontsize="small", parse_math=False)
    ax.set(xlabel="column", ylabel="adjusted score")
    ax.margins(y=0.08)
