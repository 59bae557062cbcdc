"""Tables, printing and plots."""

import gc

import matplotlib.pyplot as plt
import numpy as np
import pytest
from support import assert_same

import osre


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def test_a_column_outlives_its_table_and_cannot_change(x, y):
    column = osre.screen_gcps(x, y)["score"][2:]
    copy = column.copy()
    gc.collect()
    others = [osre.screen_gcps(x[::-1], y) for _ in range(20)]
    assert (column == copy).all()
    with pytest.raises(ValueError, match="read-only"):
        others[0]["score"][0] = 1


def test_columns_index_and_mask(x, y):
    table = osre.screen_gcps(x, y, keep=2)
    assert (x[:, table["selected"]] == x[:, np.sort(table.top(2)["column"])]).all()
    assert table.take(table["selected"]).labels == [0, 3]
    assert len(table.take([])) == 0
    assert_same(table.to_pandas(), table)
    with pytest.raises(KeyError, match="it has column, score"):
        table["estimate"]


def test_a_printed_model_is_a_short_table(frame, y):
    lines = repr(osre.fit_linear(frame.assign(flat=1.0).rename(columns={"g0": "\x1b[2J\0é"}), y)).splitlines()
    assert lines[0] == "osre linear model: 60 rows, 81 columns"
    assert lines[2].split() == ["column", "estimate", "lower", "upper", "p_holm"]
    assert {line.split()[0] for line in lines[3:5]} == {"[2J", "g3"}
    assert lines[13:] == ["Terms without inference: 1. See `status` in table()."]


def test_every_kind_of_result_prints(frame, y):
    model = osre.fit_additive(frame.iloc[:, :8], y)
    assert "mean square" in repr(model)
    assert repr(model.curve("g0")).endswith("(the first 10 of 101 rows)")
    assert repr(osre.screen_gcps(frame, y)).endswith("(the top 10 of 80 rows)")
    assert repr(model.group_tests({"pair": [0, 3]})).splitlines()[1].split()[:2] == ["pair", "2"]
    assert repr(osre.fit_linear(frame, y, targets=[])) == "osre linear model: 60 rows, 80 columns"
    assert osre.fit_linear(frame, y).covariance(["g3", "g0"]).text("other").split() == ["other", "g3", "g3", "g0", "g0"]
    assert "p_holm" in repr(osre.fit_linear(frame, y, prescreen=5))


def test_intervals_are_drawn_where_they_lie(frame, y):
    model = osre.fit_linear(frame.rename(columns={"g0": r"$\notmath$"}), y)
    ax, top = model.plot(top=4), model.table().top(4)
    ax.figure.canvas.draw()
    assert [label.get_text() for label in ax.get_yticklabels()] == top.labels
    segments = sorted((a[1], a[0], b[0]) for lines in ax.collections for a, b in lines.get_segments())
    assert segments == list(zip(range(4), top["lower"], top["upper"], strict=True))


def test_a_curve_is_drawn_inside_its_bands(frame, y):
    model = osre.fit_additive(frame.iloc[:, :8], y)
    ax, curve = model.plot_curve("g0"), model.curve("g0")
    assert ax.get_xlabel() == "g0"
    assert (ax.lines[0].get_ydata() == curve["estimate"]).all()
    tops = [band.get_paths()[0].vertices[:, 1].max() for band in ax.collections]
    assert tops == [curve["band_upper"].max(), curve["upper"].max()]


def test_the_best_scores_are_named(frame, y):
    ax = osre.screen_gcps(frame, y, keep=3).plot(top=2)
    assert {label.get_text() for label in ax.texts} == {"g0", "g3"}
    assert [len(line.get_xdata()) for line in ax.lines] == [77, 3]
    with pytest.raises(ValueError, match="no intervals"):
        osre.fit_linear(frame, y).diagnostics().plot()
