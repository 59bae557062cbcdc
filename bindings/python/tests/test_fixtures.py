"""The cases of tests/c/fixtures.c give the same numbers, to the last bit, as they do through C."""

import re

import numpy as np
import pandas as pd
from support import ROOT, assert_same

import osre

FOLDER = ROOT / "build/fixtures"


def load(name):
    return pd.DataFrame(np.genfromtxt(FOLDER / f"{name}.csv", delimiter=",", names=True, ndmin=1))


def cases(data):
    x, y, y2, binary = data.loc[:, "x0":], data["y"], data["y2"], data["binary"]
    linear, logistic, new = osre.fit_linear(x, y), osre.fit_logistic(x, binary), x[:3]
    additive = osre.fit_additive(x.iloc[:, :20], y2, linear_terms=["x0"], basis_size=4)
    by_hand = {"variance": "classical", "penalty": 0.2, "node_penalty": 0.3, "threads": 1}
    first, second = (osre.screen_gcps(block.to_numpy(), y2) for block in (x.iloc[:, :60], x.iloc[:, 60:]))
    return {
        "linear": linear.table(),
        "linear_options": osre.fit_linear(x, y, **by_hand, targets=[5, "x0", 2], unpenalized="x1").table(0.9),
        "linear_paper": osre.fit_linear(x, y, preset="paper", seed=7, folds=5, targets=range(3)).table(),
        "linear_weights": osre.fit_linear(x, y, weights=data["weight"]).table(),
        "linear_clusters": osre.fit_linear(x, y, clusters=data["cluster"]).table(),
        "linear_precision": osre.fit_linear(x.iloc[:, :100], y, precision=np.eye(100)).table(),
        "logistic": logistic.table(),
        "logistic_probit": osre.fit_logistic(x, binary, link="probit").table(),
        "additive": additive.table(),
        "refit": linear.refit(y2).table(),
        "simultaneous": linear.simultaneous(0.9, draws=200, seed=3),
        "diagnostics": linear.diagnostics(),
        "initial_fit": linear.initial_fit(),
        "predict": linear.predict(new),
        "mean_response": linear.mean_response(new),
        "contrasts": linear.contrasts([{"x0": 1, "x1": -1}, {1: 0.5, 2: 0.5}]),
        "covariance": linear.covariance(["x0", "x1", "x4"]),
        "squared_norm": linear.squared_norm([0, 1, 2]),
        "explained_variance": linear.explained_variance(),
        "group_tests": linear.group_tests([["x0", "x1"], [10, 11, 12]]),
        "logistic_predict": logistic.predict(new),
        "curve": additive.curve("x3", [-1, 0, 0.5]),
        "curve_grid": additive.curve(3),
        "screen_gcps": osre.screen_gcps(x, data[["y", "y2"]]),
        "screen_gcps_options": osre.screen_gcps(x, y2, fdr=0.1, response="standardized", unpenalized=[0]),
        "screen_distance": osre.screen(x, y2, statistic="distance", keep=5),
        "merge_fits": osre.merge(osre.fit_linear(x, y, targets=part).table() for part in ([0, 1], [2, 3, 4])),
        "merge_screens": osre.merge([first, osre.Table({**second, "column": second["column"] + 60})], 80, keep=5),
        "top": linear.table().top(5),
    }


def test_every_case_equals_the_c_program():
    found = cases(load("data"))
    assert {*found, "data"} == {path.stem for path in FOLDER.glob("*.csv")}
    for name, table in found.items():
        assert_same(table, load(name))
    assert found["top"].text(["column", "estimate", "p_holm"]) + "\n" == (FOLDER / "top.txt").read_text()


def test_every_function_of_the_header_is_used():
    declared = set(re.findall(r"\b(osre_\w+|screen_gcps)\(", (ROOT / "include/osre.h").read_text()))
    source = "".join(path.read_text() for path in (ROOT / "bindings/python/osre").glob("*.py"))
    # These families are looked up by kind, and Python counts from 0.
    by_kind = r"osre_fit_\w+|osre_options_set_\w+|osre_(model|table)_free|osre_error_message_from_one"
    used = {name.removesuffix("_with") for name in re.findall(r"\blib\.(\w+)", source)}
    assert not {name for name in declared if name.removesuffix("_with") not in used and not re.fullmatch(by_kind, name)}
