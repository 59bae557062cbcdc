"""Bad input raises a ValueError that names the argument, the column and the cause."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_matrix

import osre

CALLS = [osre.fit_linear, osre.fit_additive, osre.screen_gcps]


@pytest.mark.parametrize("function", CALLS)
@pytest.mark.parametrize(
    ("kind", "value"), [("float", np.nan), ("float", np.inf), ("Float64", pd.NA), ("object", None), ("object", "n/a")]
)
def test_a_bad_cell_is_placed(frame, y, function, kind, value):
    frame = frame.astype({"g7": kind})
    frame.loc["s4", "g7"] = value
    with pytest.raises(osre.InputError, match=r"^x, row 4, column 7 \('g7'\): ") as caught:
        function(frame, y)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.argument, error.row, error.column, str(error)) == ("x", 4, 7, str(caught.value))


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (["a", "b"] * 30, "'a' is not a number"),
        (pd.Categorical([1, 2, 3] * 20), "factor of 3 levels"),
        (pd.Categorical(["a", "b", None] * 20), "missing"),
        (pd.date_range("2020-01-01", periods=60), "has type datetime64"),
        (np.full(60, 1j), "has type complex"),
        (pd.array([True, None] * 30), "missing"),
    ],
)
def test_a_bad_column_is_named(frame, y, values, cause):
    with pytest.raises(ValueError, match=rf"column 80 \('bad'\): .*{cause}"):
        osre.fit_linear(frame.assign(bad=values), y)


def test_a_lone_factor_of_numbers_is_not_taken_for_numbers(y):
    with pytest.raises(ValueError, match="factor of 3 levels"):
        osre.fit_linear(pd.DataFrame({"site": pd.Categorical([1, 2, 3] * 20)}), y)


def test_masked_values_are_missing(x, y):
    masked = np.ma.masked_equal(x, x[5, 9])
    with pytest.raises(ValueError, match="x, row 5, column 9: is missing"):
        osre.screen_gcps(masked, y)
    with pytest.raises(ValueError, match="x, row 5, column 9: is missing"):
        osre.screen_gcps(list(masked), y)
    with pytest.raises(ValueError, match="clusters, row 5: is missing"):
        osre.fit_linear(x, y, clusters=masked[:, 9])
    with pytest.raises(ValueError, match=r"weights, row 5.*: is missing"):
        osre.fit_linear(x, y, weights=masked[:, 9] ** 2)


def test_a_bad_response_is_named(frame, y):
    with pytest.raises(ValueError, match=r"y, row 0, column 1 \('second'\)"):
        osre.screen_gcps(frame, pd.DataFrame({"first": y, "second": np.nan}))


def test_rows_in_another_order_are_refused(frame, y):
    labelled = pd.Series(y, frame.index)
    osre.fit_linear(frame, pd.Series(y))
    for options in ({"y": labelled[::-1]}, {"y": y, "weights": labelled[::-1] ** 2}):
        with pytest.raises(ValueError, match="index differs from the rows of x"):
            osre.fit_linear(frame, **options)
    with pytest.raises(ValueError, match="index differs from the columns of x"):
        osre.fit_linear(frame, y, penalty_factors=pd.Series(1.0, frame.columns[::-1]))


def test_shapes(x, y):
    for given, response, message in [
        (x, y[1:], "y: has 59 rows, and x has 60"),
        (x[None], y, "x: must be a vector or a matrix"),
        (None, y, "x: must be a vector or a matrix"),
        (x[:, :0], y, "x: is empty"),
        (pd.DataFrame(), y, "x: is empty"),
        ([[1, 2], [3]], y, "x: its rows differ in length"),
        (csr_matrix(x), y, "x: is sparse"),
        (x, x, "y: has 80 columns"),
    ]:
        with pytest.raises(ValueError, match=message):
            osre.fit_linear(given, response)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tagrets": [1]}, "`tagrets`.*targets"),
        ({"link": "probit"}, "`link`"),
        ({"seed": 1.5}, "`seed` must be a 64-bit integer"),
        ({"seed": 2**70}, "`seed` must be a 64-bit integer"),
        ({"penalty": "big"}, "`penalty` must be a number"),
        ({"preset": "paper\0"}, "`preset` must be"),
        ({"targets": ["nothing"]}, "targets: x has no column named 'nothing'"),
        ({"targets": [80]}, "targets: index 80 is out of range"),
        ({"targets": [-81]}, "targets: index -81 is out of range"),
        ({"targets": [True, False]}, "targets: is a mask of 2 entries"),
        ({"targets": [[1]]}, "targets: must be a flat list"),
        ({"clusters": "g1"}, "clusters: must be a vector"),
        ({"clusters": [1.0, np.nan] * 30}, "clusters, row 1: is missing"),
        ({"clusters": pd.array([1, None] * 30)}, "clusters, row 1: is missing"),
        ({"clusters": {row: row // 3 for row in range(60)}}, "clusters: must be a vector"),
        ({"clusters": [[row // 3] for row in range(60)]}, "clusters: must be a flat list"),
        ({"seed": 10**400}, "`seed` must be a 64-bit integer"),
        ({"seed": np.nan}, "`seed` must be a 64-bit integer"),
        ({"targets": pd.Series(np.arange(80) == 0, [f"g{79 - j}" for j in range(80)])}, "targets: its index differs"),
        ({"progress": "yes"}, "progress: must be"),
    ],
)
def test_options(frame, y, options, message):
    with pytest.raises(ValueError, match=message):
        osre.fit_linear(frame, y, **options)


def test_a_column_is_never_guessed(frame, x, y):
    with pytest.raises(ValueError, match="more than one column named 'g0'"):
        osre.fit_linear(frame.rename(columns={"g1": "g0"}), y, targets=["g0"])
    with pytest.raises(ValueError, match="could be a position or a name"):
        osre.fit_linear(pd.DataFrame(x).iloc[:, 2:], y, targets=[3])
    spectra = pd.DataFrame(x, columns=np.arange(80) * 2.0)
    with pytest.raises(ValueError, match="could be a position or a name"):
        osre.fit_linear(spectra, y, targets=[4])
    assert osre.fit_linear(spectra, y, targets=[4.0, 3]).table().labels == [4.0, 6.0]
    with pytest.raises(ValueError, match="have no names"):
        osre.fit_linear(x, y, targets=["g0"])


def test_questions(frame, y):
    model = osre.fit_linear(frame, y, targets=["g0"])
    with pytest.raises(ValueError, match="no column named 'g2'"):
        model.predict(frame.drop(columns="g2"))
    with pytest.raises(ValueError, match=r"column 5 \('g5'\): is not among"):
        model.covariance(["g5"])
    with pytest.raises(ValueError, match="names no column"):
        model.squared_norm([])
    with pytest.raises(ValueError, match="level"):
        model.table(95)
    with pytest.raises(ValueError, match="level: must be a number"):
        model.squared_norm("g0", "95%")
    with pytest.raises(ValueError, match="column: must be the name or the position of one"):
        model.curve(["g0"])
    with pytest.raises(ValueError, match="not a group's label for each column"):
        model.group_tests(np.arange(80) // 10)


def test_the_word_that_made_numbers_text_is_found(frame, y):
    spoiled = frame.astype({"g2": str})
    with pytest.raises(ValueError, match=r"row 0, column 2 \('g2'\): .* is a number held as text$"):
        osre.fit_linear(spoiled, y)
    spoiled.loc["s9", "g2"] = "<LOD"
    with pytest.raises(ValueError, match=r"row 9, column 2 \('g2'\): '<LOD' is not a number$"):
        osre.fit_linear(spoiled, y)
    with pytest.raises(ValueError, match="y, row 59, column 0: 'NA' is not a number"):
        osre.fit_linear(frame, [*y[:59], "NA"])
    with pytest.raises(ValueError, match="y: holds a number that is too large"):
        osre.fit_linear(frame, [*y[:59], 10**400])


def test_only_shards_of_one_x_are_merged(frame, y):
    first, second = (osre.fit_linear(x, y, targets=[k]) for k, x in enumerate([frame, frame.iloc[:, ::-1]]))
    with pytest.raises(ValueError, match="not shards of one x"):
        osre.merge([first.table(), second.table()])
    with pytest.raises(ValueError, match="must be a list of tables"):
        osre.merge([first, second])
