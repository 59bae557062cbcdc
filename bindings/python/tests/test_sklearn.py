import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, parametrize_with_checks
from support import assert_same

import osre
from osre.sklearn import ScreeningSelector


@parametrize_with_checks([ScreeningSelector(), ScreeningSelector(1, statistic="distance")])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_names_are_checked():
    check_dataframe_column_names_consistency("ScreeningSelector", ScreeningSelector())


def test_it_selects_what_the_screen_does(frame, y):
    selector = ScreeningSelector(2, unpenalized=["g9"]).set_output(transform="pandas").fit(frame, y)
    assert selector.transform(frame).columns.tolist() == ["g0", "g3", "g9"]
    assert_same(selector.table_, osre.screen(frame, y, keep=2, unpenalized=[9]))
    with pytest.raises(ValueError, match=r"column 4 \('g4'\)"):
        selector.fit(frame.assign(g4=np.nan), y)


def test_classes_have_no_order(x):
    codes = np.digitize(x[:, 7], [-0.5, 0.5])
    wanted = osre.screen(x, codes[:, None] == np.arange(3))
    for labels, classes in ((codes, True), (np.array(list("abc"))[codes], False), (pd.Categorical(codes), False)):
        assert_same(ScreeningSelector(classes=classes).fit(x, labels).table_, wanted)


def test_grid_search(x, y):
    search = GridSearchCV(make_pipeline(ScreeningSelector(), Ridge()), {"screeningselector__keep": [1, 3]}, cv=3)
    assert search.fit(x, y).best_params_ == {"screeningselector__keep": 3}
