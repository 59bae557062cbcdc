"""Screening against two vectorised NumPy versions of the same score, and against the dcor package.

The scores must agree. A peer gets only the first columns to save time, so times are for one column.
"""

from collections.abc import Iterator
from functools import partial
from importlib.metadata import version

import numpy as np
from capped import Record, run, timed, watch_memory
from designs import Array

import osre

NUMPY_BLOCK_ENTRIES = 50_000
CAP_SECONDS = 30
RUNS = 3
# The score, the rows, columns and responses, and how many columns each peer gets.
CASES = [
    ("gcps", 200, 100_000, 3, {"NumPy, B-splines": 10_000, "NumPy, moments": 10_000}),
    ("gcps", 2_000, 20_000, 3, {"NumPy, B-splines": 1_000, "NumPy, moments": 1_000}),
    ("distance", 200, 10_000, 3, {"dcor": 500}),
    ("distance", 2_000, 1_000, 3, {"dcor": 5}),
    ("distance", 200, 10_000, 1, {"dcor": 500}),
    ("distance", 25_000, 200, 1, {"dcor": 20}),
]


def osre_scores(statistic: str, x: Array, y: Array) -> Array:
    """The published scores."""
    return osre.screen(x, y, statistic=statistic, preset="paper", threads=1)["score"]


def numpy_b_splines(x: Array, y: Array) -> Array:
    """GCPS as the formula reads: B-splines by their recurrence and a batched QR, for blocks of columns."""
    rows, cols = x.shape
    y = y - y.mean(axis=0)
    inverse, scores, width = np.linalg.inv(y.T @ y / rows), [], max(1, NUMPY_BLOCK_ENTRIES // rows)
    for start in range(0, cols, width):
        block = x[:, start : start + width].T
        low, middle, high = np.quantile(block, [0, 0.5, 1], axis=1, keepdims=True)
        knots, right = [low] * 4 + [middle] + [high] * 4, 1.0 * (block >= middle)
        functions = [1 - right, right]
        for degree in (1, 2, 3):
            ramps = [(block - knots[k]) / (knots[k + degree] - knots[k]) for k in range(4 - degree, 5)]
            rising = [ramp * function for ramp, function in zip(ramps, functions, strict=True)]
            falling = [function - part for function, part in zip(functions, rising, strict=True)]
            functions = [falling[0], *(a + b for a, b in zip(rising, falling[1:], strict=False)), rising[-1]]
        basis = np.linalg.qr(np.stack(functions, axis=2)).Q
        phi = ((y.T @ basis) ** 2).sum(axis=2) / rows
        scores.append(((phi @ inverse) * phi).sum(axis=1))
    return np.concatenate(scores)


def numpy_moments(x: Array, y: Array) -> Array:
    """GCPS by osre's own short cut, the normal equations of powers about the knot, in blocks that stay in cache."""
    rows, cols = x.shape
    y = y - y.mean(axis=0)
    inverse, scores, width = np.linalg.inv(y.T @ y / rows), [], max(1, NUMPY_BLOCK_ENTRIES // rows)
    for start in range(0, cols, width):
        block = x[:, start : start + width].T
        t = block - np.median(block, axis=1, keepdims=True)
        square = t * t
        cube = square * t
        basis = np.stack([t, square, cube, np.abs(cube)], axis=1)
        basis -= basis.mean(axis=2, keepdims=True)
        products = basis @ y
        phi = (products * np.linalg.solve(basis @ basis.transpose(0, 2, 1), products)).sum(axis=1) / rows
        scores.append(((phi @ inverse) * phi).sum(axis=1))
    return np.concatenate(scores)


def dcor_distance(x: Array, y: Array) -> Array:
    """Distance correlation by the method that dcor picks, which is its fast one for a single response."""
    import dcor

    return np.array([dcor.distance_correlation(column, y.squeeze()) for column in x.T])


PEERS = {"NumPy, B-splines": numpy_b_splines, "NumPy, moments": numpy_moments, "dcor": dcor_distance}


def scores(cap: float, method: str, rows: int, columns: int, responses: int) -> Iterator[Record]:
    """`method` is a peer or one of osre's statistics. The first columns are the same however many there are."""
    random, score = np.random.default_rng(1), PEERS.get(method, partial(osre_scores, method))
    y, x = random.standard_normal((rows, responses)), random.standard_normal((columns, rows)).T
    score(x[:50, :2], y[:50])
    memory = watch_memory()
    times, results = zip(*(timed(partial(score, x, y), cap) for _ in range(RUNS)), strict=True)
    yield {"seconds": min(times) / columns, "megabytes": memory(), "scores": results[0].tolist()}


def table(effort: float) -> Iterator[str]:
    yield (
        "| Score | Size | Responses | osre, µs a column | osre, extra MB | Peer | Peer, µs a column | Peer, extra MB "
        "| Times osre |"
    )
    yield "|---|---|--:|--:|--:|---|--:|--:|--:|"
    cap = CAP_SECONDS * effort
    for statistic, rows, columns, responses, peers in CASES:
        outcome = run(scores, cap, statistic, rows, columns, responses)
        assert outcome.records, f"osre {outcome.cap} on {statistic} at {rows} x {columns}"
        (own,) = outcome.records
        for peer, count in peers.items():
            outcome = run(scores, cap, peer, rows, count, responses)
            figures = f"{outcome.cap} | |"
            for theirs in outcome.records:
                np.testing.assert_allclose(own["scores"][:count], theirs["scores"], rtol=1e-7)
                ratio = theirs["seconds"] / own["seconds"]
                figures = f"{1e6 * theirs['seconds']:.1f} | {theirs['megabytes']:.0f} | {ratio:.0f}"
            yield (
                f"| {statistic} | {rows} x {columns} | {responses} | {1e6 * own['seconds']:.2f} "
                f"| {own['megabytes']:.0f} | {peer} | {figures} |"
            )
    yield ""
    yield ", ".join(f"{name} {version(name)}" for name in ("dcor", "numpy")) + "."
