"""Data as users hold them give the numbers of packed doubles, without a copy where none is needed."""

import tracemalloc
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from support import assert_same

import osre


def in_record(x):
    records = np.zeros(x.shape, [("flag", "i1"), ("value", "f8")])
    records["value"] = x
    return records["value"]


LAYOUTS = {
    "fortran": np.asfortranarray,
    "reversed": lambda x: x[::-1, ::-1].copy()[::-1, ::-1],
    "sliced": lambda x: np.repeat(np.repeat(x, 2, 0), 3, 1)[::2, ::3],
    "big-endian": lambda x: x.astype(">f8"),
    "unaligned": in_record,
    "lists": lambda x: x.tolist(),
    "objects": lambda x: x.astype(object),
    "nothing masked": lambda x: np.ma.masked_array(x, np.zeros(x.shape)),
    "frame": pd.DataFrame,
    "nullable frame": lambda x: pd.DataFrame(x).astype("Float64"),
    "decimals": lambda x: pd.DataFrame([[Decimal(value) for value in row] for row in x]),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts(x, y, layout):
    assert_same(osre.fit_linear(LAYOUTS[layout](x), y).table(), osre.fit_linear(x, y).table())
    assert_same(osre.screen_gcps(LAYOUTS[layout](x), y), osre.screen_gcps(x, y))


@pytest.mark.parametrize("kind", ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "g"])
@pytest.mark.parametrize("highest", [2, 250])
def test_element_types(y, kind, highest):
    x = np.random.default_rng(2).integers(0, highest + 1, (len(y), 30)).astype(kind)
    assert_same(osre.fit_linear(x, y).table(), osre.fit_linear(x.astype(float), y).table())


def test_a_broadcast_scalar_is_not_read_as_a_packed_matrix(y):
    table = osre.screen_gcps(np.broadcast_to(1.0, (len(y), 5000)), y)
    assert (table["status"] == osre.Status.CONSTANT).all()


@pytest.mark.parametrize("kind", ["f8", "f4", "i1", "u1", "i4", "?"])
@pytest.mark.parametrize("holder", ["rows", "columns", "slice", "map", "frame"])
def test_no_copy(tmp_path, kind, holder):
    x = np.random.default_rng(3).integers(0, 3, (2000, 300)).astype(kind)
    np.save(tmp_path / "x.npy", x)
    given = {
        "rows": x,
        "columns": np.asfortranarray(x),
        "slice": np.repeat(x, 2, 1)[:, ::2],
        "map": np.load(tmp_path / "x.npy", mmap_mode="r"),
        "frame": pd.DataFrame(x),
    }[holder]
    y = np.sin(np.arange(len(x)))
    tracemalloc.start()
    table = osre.screen_gcps(given, y)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < x.size / 4
    assert_same(table, osre.screen_gcps(x.astype(float), y), 1e-9)


def test_one_column_is_least_squares(x, y):
    slope, intercept = np.polyfit(x[:, 0], y, 1)
    for column in (x[:, 0], pd.Series(x[:, 0], name="dose")):
        model = osre.fit_linear(column, y)
        np.testing.assert_allclose(model.table()["estimate"], slope)
        np.testing.assert_allclose(model.predict(column)["prediction"], intercept + slope * x[:, 0])


def test_mixed_frame_and_two_level_factors(frame, y):
    coded = frame.assign(sex=frame["g5"] > 0, old=frame["g6"] > 0, visits=np.arange(len(y)) % 7)
    mixed = coded.assign(sex=pd.Categorical(np.where(coded["sex"], "m", "f"), ["f", "unused", "m"]))
    outcome = pd.Categorical(np.where(y > 0, "case", "control"), ["control", "case"])
    model = osre.fit_logistic(mixed, outcome)
    assert_same(model.table(), osre.fit_logistic(coded.to_numpy(float), y > 0).table())
    assert model.factor_levels == {"sex": ["f", "m"]}

    # New rows keep the fit's coding, whichever levels they happen to hold.
    model = osre.fit_linear(mixed, y + 5 * coded["sex"])
    men = mixed[coded["sex"]]
    for sex in ("m", pd.Categorical(["m"] * len(men)), pd.Categorical(["m"] * len(men), ["m", "f"])):
        assert_same(model.predict(men.assign(sex=sex)), model.predict(coded[coded["sex"]].to_numpy(float)))
    assert_same(model.predict(men.iloc[0]), model.predict(men[:1]))
    with pytest.raises(ValueError, match=r"row 0, column 80 \('sex'\): 'x' is none of"):
        model.predict(men.assign(sex="x"))


def test_names_reach_every_answer(frame, y):
    model = osre.fit_linear(frame, y, targets=["g3", -1, "g0"])
    assert model.to_pandas().index.tolist() == ["g3", "g79", "g0"]
    assert model.table()["column"].tolist() == [3, 79, 0]
    assert model.covariance(["g3", "g0"]).to_pandas().index[1] == ("g0", "g3")
    assert model.group_tests({"both": ["g3", "g0"], "last": "g79"}).labels == ["both", "last"]
    assert model.predict(frame[5:8]).to_pandas().index.tolist() == ["s5", "s6", "s7"]
    assert set(osre.screen_gcps(frame, y).top(2).labels) == {"g0", "g3"}


def test_new_rows_are_matched_by_name(frame, x, y):
    model = osre.fit_linear(frame, y)
    assert_same(model.predict(frame.iloc[:, ::-1].assign(note="text")), model.predict(x))
    assert_same(model.predict(x[4]), model.predict(x[4:5]))


def test_ways_to_choose_columns(frame, x, y):
    model, mask = osre.fit_linear(frame, y), np.isin(np.arange(80), [0, 3])
    for chosen in (["g0", "g3"], frame.columns[mask], mask, pd.Series(mask), np.array([0, 3]), (0, -77)):
        assert_same(model.squared_norm(chosen), model.squared_norm([0, 3]))
    loadings = {"g3": -1, "g0": 1}
    for given in (loadings, [loadings], pd.Series(loadings), pd.DataFrame([loadings])):
        assert_same(model.contrasts(given), model.contrasts(np.eye(80)[0] - np.eye(80)[3]))


def test_clusters_take_any_labels(x, y):
    codes = np.arange(len(y)) // 3
    wanted = osre.fit_linear(x, y, clusters=codes).table()
    for labels in (-codes, codes / 7, [f"site {code}" for code in codes], pd.Categorical(codes)):
        assert_same(osre.fit_linear(x, y, clusters=labels).table(), wanted)


def test_none_is_the_default_and_numpy_scalars_are_values(x, y):
    table = osre.screen_gcps(x, y, keep=np.int64(3), fdr=None, per_response=True, response=np.str_("raw"))
    assert table["selected"].sum() == 3
    assert "score_1" in table


def test_a_factor_of_numbers_stands_for_them_where_numbers_are_wanted(frame, y):
    model, numbers = osre.fit_linear(frame, y), np.tile([5, 7], 30)
    factor = pd.Series(pd.Categorical(numbers), frame.index)
    assert_same(model.predict(frame.assign(g0=factor)), model.predict(frame.assign(g0=numbers)))
    assert_same(osre.fit_linear(frame, y, weights=factor).table(), osre.fit_linear(frame, y, weights=numbers).table())


def test_a_series_is_read_by_its_index(x, y):
    model = osre.fit_linear(x, y)
    assert_same(model.contrasts(pd.Series(np.eye(80)[0])[::-1]), model.contrasts({0: 1}))
    with pytest.raises(ValueError, match="loadings: has 79 columns"):
        model.contrasts(pd.Series(np.ones(79)))
    assert model.group_tests(pd.Series({"first": [0, 1], "second": [2]})).labels == ["first", "second"]


def test_repeated_names_hide_only_themselves(frame, y):
    model = osre.fit_linear(frame.rename(columns={"g1": "g0"}), y, targets=["g3", "g2"])
    assert model.covariance()["column"].tolist() == [3, 2, 3, 2]
