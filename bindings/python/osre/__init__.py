"""Confidence intervals, p-values and screening when predictors outnumber rows."""

from ._errors import InputError
from ._library import VERSION as __version__
from ._merge import merge
from ._model import Model, fit_additive, fit_linear, fit_logistic
from ._screening import screen, screen_gcps
from ._table import Status, Table

__all__ = [
    "InputError",
    "Model",
    "Status",
    "Table",
    "__version__",
    "fit_additive",
    "fit_linear",
    "fit_logistic",
    "merge",
    "screen",
    "screen_gcps",
]
