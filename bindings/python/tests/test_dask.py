"""Shards give the results of one process, on local workers that listen only on the loopback address."""

import os

import dask
import dask.array
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from support import assert_same

import osre
import osre.dask

ROUNDING = 1e-7


@pytest.fixture(autouse=True)
def in_this_process():
    with dask.config.set(scheduler="synchronous"):
        yield


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    # The scheduler has a web server even without a dashboard, so that gets a loopback address too.
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    folder = str(tmp_path_factory.mktemp("dask"))
    with (
        dask.config.set(temporary_directory=folder),
        LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        Client(cluster) as client,
    ):
        yield client


@pytest.mark.parametrize("method", [osre.fit_linear, osre.fit_logistic, osre.fit_additive])
@pytest.mark.parametrize("options", [{}, {"targets": ["g9", "g0", "g3"], "unpenalized": ["g5"]}])
def test_fits(frame, y, method, options):
    y = y > 0 if method is osre.fit_logistic else y
    table = osre.dask.fit(method, frame, y, shards=4, level=0.9, **options)
    wanted = method(frame, y, **options).table(0.9)
    assert_same(table, wanted, ROUNDING)
    assert table.labels == wanted.labels


@pytest.mark.parametrize("shards", [1, 3, 500])
@pytest.mark.parametrize(
    "options",
    [{}, {"unpenalized": ["g50", "g0"], "fdr": 0.2}, {"statistic": "distance", "keep": 4}, {"per_response": 1}],
)
def test_screens(frame, y, shards, options):
    frame["g20"], responses = 1.0, np.column_stack([y, frame["g70"] ** 2 + y])
    table = osre.dask.screen(frame, responses, shards=shards, **options)
    assert_same(table, osre.screen(frame, responses, **options), ROUNDING)
    assert table.labels == frame.columns.tolist()


def test_integers_for_names_are_not_taken_for_targets(x, y):
    frame = pd.DataFrame(x).iloc[:, ::-1]
    assert_same(osre.dask.fit(osre.fit_linear, frame, y, shards=2), osre.fit_linear(frame, y).table(), ROUNDING)


def test_what_cannot_be_sharded_is_refused(x, y):
    with pytest.raises(ValueError, match="iterations: needs all columns"):
        osre.dask.screen(x, y, shards=2, iterations=3)
    with pytest.raises(ValueError, match="prescreen: needs all columns"):
        osre.dask.fit(osre.fit_linear, x, y, shards=2, prescreen=5)
    with pytest.raises(ValueError, match="shards: is 0"):
        osre.dask.screen(x, y, shards=0)


def test_workers_with_a_dask_array_and_an_error(client, frame, x, y):
    lazy = dask.array.from_array(x, chunks=(25, 30))
    with dask.config.set(scheduler="distributed"):
        assert_same(osre.dask.screen(lazy, y, shards=3, unpenalized=[3]), osre.screen(x, y, unpenalized=[3]), ROUNDING)
        assert_same(osre.dask.fit(osre.fit_linear, lazy, y, shards=3), osre.fit_linear(x, y).table(), ROUNDING)
        with pytest.raises(ValueError, match=r"x, row 0, column 70 \('g70'\)"):
            osre.dask.screen(frame.assign(g70=np.nan), y, shards=4)


def test_a_lost_worker_loses_no_shard(client, tmp_path, x, y):
    parent = os.getpid()

    def die_once(marker):
        assert os.getpid() != parent
        if not marker.exists():
            marker.touch()
            os._exit(1)

    def fragile_fit(*data, **options):
        if 40 in options["targets"].values:
            die_once(tmp_path / "fit")
        return osre.fit_linear(*data, **options)

    def fragile_read(block, block_id):
        if block_id == (0, 4):
            die_once(tmp_path / "screen")
        return block

    lazy = dask.array.from_array(x, chunks=(60, 10)).map_blocks(fragile_read, meta=x[:0, :0])
    with dask.config.set(scheduler="distributed"):
        assert_same(osre.dask.fit(fragile_fit, x, y, shards=8), osre.fit_linear(x, y).table(), ROUNDING)
        assert_same(osre.dask.screen(lazy, y, shards=8), osre.screen(x, y), ROUNDING)
    assert {path.name for path in tmp_path.iterdir()} == {"fit", "screen"}
