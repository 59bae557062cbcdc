"""Times the Python interface against bare C calls in the same process, and prints a Markdown table.

The bare call has its matrices and options ready. Runs of the two alternate, and each time is the least.
NumPy reports its allocations to tracemalloc and the library does not, so a copy of x would show there.
"""

import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

import osre
from osre._arrays import borrow
from osre._library import CData, ffi, lib

SECONDS_A_CASE = 1.0


def bare_fit(x: CData, y: CData, options: CData) -> None:
    model, table = ffi.new("osre_model **"), ffi.new("osre_table **")
    assert lib.osre_fit_linear(x, y, options, model, ffi.NULL) == lib.OSRE_OK
    assert lib.osre_model_table(model[0], 0.95, table, ffi.NULL) == lib.OSRE_OK
    lib.osre_table_free(table[0])
    lib.osre_model_free(model[0])


def bare_screen(x: CData, y: CData, options: CData) -> None:
    table = ffi.new("osre_table **")
    assert lib.screen_gcps(x, y, options, table, ffi.NULL) == lib.OSRE_OK
    lib.osre_table_free(table[0])


def fit(x: Any, y: NDArray[Any]) -> osre.Table:
    return osre.fit_linear(x, y, threads=1).table()


def screen(x: Any, y: NDArray[Any]) -> osre.Table:
    return osre.screen_gcps(x, y, threads=1)


def least_times(*jobs: Callable[[], object]) -> list[float]:
    least, runs, begun = [np.inf] * len(jobs), 0, time.perf_counter()
    while runs < 16 or time.perf_counter() - begun < SECONDS_A_CASE:
        # The order changes, or one job would always inherit the allocator's state from the other.
        for index, job in sorted(enumerate(jobs), key=lambda pair: pair[0], reverse=runs % 2 == 1):
            start = time.thread_time()
            job()
            least[index] = min(least[index], time.thread_time() - start)
        runs += 1
    return least


def bytes_allocated(job: Callable[[], object]) -> int:
    tracemalloc.start()
    job()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def main() -> None:
    options, random = lib.osre_options_new(), np.random.default_rng(1)
    lib.osre_options_set_int(options, b"threads", 1, ffi.NULL)
    print("| Python call | Input | C, ms | Python, ms | Extra ms | Extra % | KB allocated by Python | KB of x |")
    print("|---|---|--:|--:|--:|--:|--:|--:|")
    for name, bare, wrapped, sizes in (
        ("fit_linear and table", bare_fit, fit, ((50, 10), (200, 2000))),
        ("screen_gcps", bare_screen, screen, ((50, 10), (200, 50_000))),
    ):
        for rows, columns in sizes:
            x = random.normal(size=(rows, columns))
            y = x[:, 0] + random.normal(size=rows)
            frame = pd.DataFrame(x, columns=[f"x{column}" for column in range(columns)])
            for kind, given in (("array", x), ("frame", frame)):
                job = partial(wrapped, given, y)
                inner, outer = least_times(partial(bare, borrow(np.asarray(given)), borrow(y[:, None]), options), job)
                print(
                    f"| {name} | {kind}, {rows} x {columns} | {1e3 * inner:.2f} | {1e3 * outer:.2f} "
                    f"| {1e3 * (outer - inner):.2f} | {100 * (outer / inner - 1):.1f} "
                    f"| {bytes_allocated(job) / 1024:.0f} | {x.nbytes / 1024:.0f} |"
                )
    lib.osre_options_free(options)


if __name__ == "__main__":
    main()
