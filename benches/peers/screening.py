"""Times screening against two vectorised NumPy versions of the same score, and against the dcor package.

    cargo build --release
    OPENBLAS_NUM_THREADS=1 NUMBA_NUM_THREADS=1 python benches/peers/screening.py [LIBRARY]

Everything runs on one thread and on the same data, and the scores must agree. Each time is the least of
several runs. A peer gets only the first columns to save time, so times are for one column.
"""

import ctypes
import sys
import time
from collections.abc import Callable
from functools import partial

import dcor
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
NUMPY_BLOCK_ENTRIES = 50_000


class Matrix(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("rows", ctypes.c_size_t),
        ("cols", ctypes.c_size_t),
        ("row_stride", ctypes.c_ssize_t),
        ("col_stride", ctypes.c_ssize_t),
        ("element", ctypes.c_int32),
    )


def osre_scores(library: ctypes.CDLL, statistic: bytes, x: Array, y: Array) -> Array:
    """The published scores, through the C interface."""
    library.osre_options_new.restype = ctypes.c_void_p
    library.osre_table_column.restype = ctypes.POINTER(ctypes.c_double)
    options, table = ctypes.c_void_p(library.osre_options_new()), ctypes.c_void_p()
    views = [Matrix(a.ctypes.data, *a.shape, *(stride // a.itemsize for stride in a.strides)) for a in (x, y)]
    statuses = [
        library.osre_options_set_int(options, b"threads", ctypes.c_int64(1), None),
        library.osre_options_set_string(options, b"preset", b"paper", None),
        library.osre_options_set_string(options, b"statistic", statistic, None),
        library.osre_screen(*map(ctypes.byref, views), options, ctypes.byref(table), None),
    ]
    library.osre_options_free(options)
    if any(statuses):
        raise RuntimeError(f"osre failed with statuses {statuses}")
    scores: Array = np.ctypeslib.as_array(library.osre_table_column(table, b"score"), (x.shape[1],)).copy()
    library.osre_table_free(table)
    return scores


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
    return np.array([dcor.distance_correlation(column, y.squeeze()) for column in x.T])


def time_per_column(score: Callable[[Array, Array], Array], x: Array, y: Array, runs: int) -> tuple[float, Array]:
    scores, times = score(x, y), []
    for _ in range(runs):
        start = time.perf_counter()
        score(x, y)
        times.append(time.perf_counter() - start)
    return min(times) / x.shape[1], scores


def main() -> None:
    library = ctypes.CDLL(sys.argv[1] if len(sys.argv) > 1 else "target/release/libosre.so")
    random = np.random.default_rng(1)
    print("| Score | Size | Responses | Peer | Peer, us a column | osre, us a column | Ratio |")
    print("|---|---|---|---|---|---|---|")
    for statistic, peer, name, rows, cols, responses, peer_cols in [
        ("gcps", numpy_b_splines, "NumPy, B-splines", 200, 100_000, 3, 10_000),
        ("gcps", numpy_b_splines, "NumPy, B-splines", 2_000, 20_000, 3, 2_000),
        ("gcps", numpy_moments, "NumPy, moments", 200, 100_000, 3, 10_000),
        ("gcps", numpy_moments, "NumPy, moments", 2_000, 20_000, 3, 2_000),
        ("distance", dcor_distance, "dcor", 200, 20_000, 3, 500),
        ("distance", dcor_distance, "dcor", 2_000, 2_000, 3, 5),
        ("distance", dcor_distance, "dcor", 200, 20_000, 1, 500),
        ("distance", dcor_distance, "dcor", 2_000, 2_000, 1, 200),
        ("distance", dcor_distance, "dcor", 25_000, 400, 1, 20),
    ]:
        x, y = random.standard_normal((cols, rows)).T, random.standard_normal((rows, responses))
        ours, found = time_per_column(partial(osre_scores, library, statistic.encode()), x, y, 7)
        theirs, expected = time_per_column(peer, x[:, :peer_cols], y, 3)
        np.testing.assert_allclose(found[:peer_cols], expected, rtol=1e-7)
        figures = f"{1e6 * theirs:.1f} | {1e6 * ours:.2f} | {theirs / ours:.0f}"
        print(f"| {statistic} | {rows} x {cols} | {responses} | {name} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
