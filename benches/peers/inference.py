"""Intervals for every coefficient of a linear model: osre against hidimstat and econml."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib.metadata import version

import numpy as np
from capped import Outcome, Record, run, timed, watch_memory
from designs import SIGNALS, Array, coefficients, predictors

import osre

DESIGN = "AR 0.5"
ALPHA = 0.05
CAP_SECONDS = 30
OWN_SECONDS = 5
MOST_REPLICATIONS = 500
# Rows, columns, and the seconds after which a peer starts no further replication.
SIZES = [(100, 200, 15), (100, 500, 18), (200, 2000, 0)]

Inference = tuple[Array, Array, Array]
"""The lower ends, the upper ends and the unadjusted p-values."""


def by_osre(preset: str, x: Array, y: Array) -> Inference:
    table = osre.fit_linear(x, y, preset=preset, threads=1).table(1 - ALPHA)
    return table["lower"], table["upper"], table["p_value"]


def by_hidimstat(preconfigure: bool | None, x: Array, y: Array) -> Inference:
    from hidimstat import DesparsifiedLasso

    model = DesparsifiedLasso(preconfigure_model_x_path=preconfigure, confidence=1 - ALPHA, random_state=0)
    model.fit_importance(x, y)
    return model.confidence_bound_min_, model.confidence_bound_max_, model.pvalues_


def by_econml(x: Array, y: Array) -> Inference:
    from econml.sklearn_extensions.linear_model import DebiasedLasso
    from scipy.stats import norm

    model = DebiasedLasso(random_state=0).fit(x, y)
    lower, upper = model.coef__interval(ALPHA)
    return lower, upper, 2 * norm.sf(np.abs(model.coef_ / model.coef_stderr_))


METHODS: dict[str, Callable[[Array, Array], Inference]] = {
    "osre": partial(by_osre, "default"),
    "osre, `preset = paper`": partial(by_osre, "paper"),
    "hidimstat": partial(by_hidimstat, True),
    "hidimstat, nodewise": partial(by_hidimstat, None),
    "econml": by_econml,
}


def simulate(seed: int, rows: int, columns: int) -> tuple[Array, Array, Array]:
    random = np.random.default_rng(seed)
    x, truth = predictors(random, DESIGN, rows, columns), coefficients(random, columns)
    return x, x @ truth + random.standard_normal(rows), truth


def replications(cap: float, method: str, rows: int, columns: int, budget: float, most: int) -> Iterator[Record]:
    """Replication k has seed k, whatever the method. A tiny fit comes first, to load all that the method needs."""
    METHODS[method](*simulate(0, 40, 10)[:2])
    start, memory = time.monotonic(), watch_memory()
    for seed in range(most):
        x, y, truth = simulate(seed, rows, columns)
        seconds, (lower, upper, p_values) = timed(partial(METHODS[method], x, y), cap)
        is_covered, is_found, is_real = (lower <= truth) & (truth <= upper), p_values < ALPHA / columns, truth != 0
        yield {
            "seconds": seconds,
            "megabytes": memory(),
            "non-zero": is_covered[is_real].mean(),
            "zero": is_covered[~is_real].mean(),
            "error": float(is_found[~is_real].any()),
            "length": (upper - lower).mean(),
            "power": is_found[is_real].mean(),
        }
        if time.monotonic() - start > budget:
            return


def percent(records: list[Record], name: str, trials: int) -> str:
    """A mean and its Monte Carlo error, which is never less than that of so many independent trials a run."""
    values, count = np.array([record[name] for record in records]), trials * len(records)
    # Agresti and Coull's share, so that a few runs which all agree do not look exact.
    share = (values.mean() * count + 2) / (count + 4)
    spread = values.std(ddof=1) / np.sqrt(len(values)) if len(values) > 1 else 0
    return f"{100 * values.mean():.1f} ± {100 * max(spread, np.sqrt(share * (1 - share) / (count + 4))):.1f}"


def median_seconds(records: list[Record]) -> float:
    return float(np.median([record["seconds"] for record in records]))


def ratio(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:.3g}"


def cells(outcome: Outcome, own: list[Outcome], cap: float, columns: int) -> list[str]:
    """A method's row. Its time is compared with each of osre's on the replications that both ran."""
    records = outcome.records
    if not records:
        is_slow = str(outcome.cap).endswith(" s")
        bounds = [f"> {cap / median_seconds(one.records):.0f}" if is_slow and one.records else "" for one in own]
        return ["0", str(outcome.cap), *bounds, *[""] * 6]
    shared = [list(zip(records, one.records, strict=False)) for one in own]
    ratios = [ratio(np.median([a["seconds"] / b["seconds"] for a, b in pairs])) if pairs else "" for pairs in shared]
    return [
        f"{len(records)}, then {outcome.cap}" if outcome.cap else str(len(records)),
        f"{1e3 * median_seconds(records):.1f}",
        *ratios,
        f"{records[0]['megabytes']:.0f}",
        percent(records, "non-zero", SIGNALS),
        percent(records, "zero", columns - SIGNALS),
        percent(records, "error", 1),
        f"{np.mean([record['length'] for record in records]):.3f}",
        percent(records, "power", SIGNALS),
    ]


def table(effort: float) -> Iterator[str]:
    yield (
        "| Size | Method | Runs | ms | Times osre | Times `paper` | Extra MB | Covers non-zero, % | Covers zero, % "
        "| Family-wise error, % | Length | Power, % |"
    )
    yield "|---|---|" + "--:|" * 10
    cap, most = CAP_SECONDS * effort, max(1, round(MOST_REPLICATIONS * effort))
    for rows, columns, budget in SIZES:
        ours = [method for method in METHODS if method.startswith("osre")]
        own = {method: run(replications, cap, method, rows, columns, OWN_SECONDS * effort, most) for method in ours}
        for method in METHODS:
            outcome = own.get(method) or run(replications, cap, method, rows, columns, budget * effort, most)
            yield f"| {rows} x {columns} | {method} | {' | '.join(cells(outcome, [*own.values()], cap, columns))} |"
    yield ""
    yield ", ".join(f"{name} {version(name)}" for name in ("hidimstat", "econml", "scikit-learn")) + "."
