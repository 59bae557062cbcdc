"""The three models and the questions that they answer. docs/tables.md lists the columns of each answer."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import as_number, as_vector, borrow, counted
from ._columns import Columns, Naming, Positions, Selection
from ._data import read, read_groups, read_loadings, read_new_rows
from ._frames import is_frame
from ._library import CData, create, lib
from ._options import new_options
from ._progress import Progress, Watching
from ._table import PRINTED_ROWS, Table

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

LEVEL = 0.95

Loadings = ArrayLike | Mapping[Any, float] | Sequence[Mapping[Any, float]]


def fit_linear(x: ArrayLike, y: ArrayLike, *, progress: Progress = None, **options: Any) -> "Model":
    """Fits `y = intercept + x b + noise`, with inference for every coefficient. docs/options.md lists the options."""
    return _fit("linear", x, y, progress, options)


def fit_logistic(x: ArrayLike, y: ArrayLike, *, progress: Progress = None, **options: Any) -> "Model":
    """Fits a response of zeros and ones, booleans, or a factor whose second level is the event."""
    return _fit("logistic", x, y, progress, options)


def fit_additive(x: ArrayLike, y: ArrayLike, *, progress: Progress = None, **options: Any) -> "Model":
    """Fits a sum of smooth functions. `linear_terms` makes it partially linear, and `link` makes y binary."""
    return _fit("additive", x, y, progress, options)


def _fit(kind: str, x: ArrayLike, y: ArrayLike, progress: Progress, options: Mapping[str, Any]) -> "Model":
    design = read("x", x)
    response = read("y", y, design.rows)
    given = new_options(options, design.columns, design.rows)
    with Naming(x=design.columns, y=response.columns), Watching(given, progress):
        handle = create(
            "model", getattr(lib, f"osre_fit_{kind}"), borrow(design.matrix), borrow(response.matrix), given
        )
    return Model(kind, handle, design.columns, design.rows)


class Model:
    """A fitted model, from `fit_linear`, `fit_logistic` or `fit_additive`.

    It is immutable, owns a copy of its data, and may be used from many threads at once. A pickle keeps
    `table()` at the default level and `diagnostics()`, and none of the data.

    A question that takes `progress` also takes the option `threads`, and stops on Ctrl-C.
    """

    def __init__(self, kind: str, handle: CData, columns: Columns, rows: "pd.Index[Any] | None") -> None:
        self._kind, self._handle, self._columns, self._rows = kind, handle, columns, rows
        self._saved: dict[str, Table] = {}

    def __getstate__(self) -> dict[str, Any]:
        saved = {"table": self.table(), "diagnostics": self.diagnostics()}
        return {**vars(self), "_handle": None, "_rows": None, "_saved": saved}

    def __copy__(self) -> "Model":
        return self

    def __deepcopy__(self, memo: object) -> "Model":
        return self

    def _live(self) -> CData:
        if self._handle is None:
            raise RuntimeError(
                f"this model was restored from a pickle, which keeps only table() at level {LEVEL} and "
                "diagnostics(); fit it again for other questions, or pickle their answers"
            )
        return self._handle

    def _ask(self, question: Callable[..., int], *arguments: object, index: Any = None) -> Table:
        with Naming(x=self._columns):
            return Table._own(create("table", question, self._live(), *arguments), self._columns.names, index)

    def _work(
        self,
        question: Callable[..., int],
        arguments: Iterable[object],
        progress: Progress,
        options: Mapping[str, Any],
        index: Any = None,
    ) -> Table:
        """`_ask` for a question that takes options last, and reports its progress."""
        given = new_options(options, self._columns)
        with Watching(given, progress):
            return self._ask(question, *arguments, given, index=index)

    def _listed(self, columns: Selection) -> tuple[CData, int]:
        return counted(None if columns is None else self._columns.positions("columns", columns))

    @property
    def feature_names(self) -> list[Hashable] | None:
        """The names of the columns of x, if it had any."""
        return None if self._columns.names is None else list(self._columns.names)

    @property
    def factor_levels(self) -> dict[Hashable, list[Hashable]]:
        """The levels of each factor in x. The first is coded 0 and the second 1."""
        names = range(self._columns.count) if self._columns.names is None else self._columns.names
        return {names[position]: list(levels) for position, levels in self._columns.levels.items()}

    def table(self, level: float = LEVEL) -> Table:
        """One row for each column of x, or each entry of `targets`: estimate, interval and p-values."""
        level = as_number("level", level)
        return self._saved["table"] if self._saved and level == LEVEL else self._ask(lib.osre_model_table, level)

    def to_pandas(self, level: float = LEVEL) -> "pd.DataFrame":
        """`table` as a frame, indexed by the columns of x."""
        return self.table(level).to_pandas()

    def plot(self, ax: "Axes | None" = None, *, top: int | None = None, level: float = LEVEL) -> "Axes":
        """Draws the intervals of the `top` most significant columns."""
        return self.table(level).plot(ax, top=top)

    def simultaneous(self, level: float = LEVEL, *, progress: Progress = None, **options: Any) -> Table:
        """`table` with intervals that hold for all rows at once. It takes `draws`, `seed` and `threads`."""
        return self._work(lib.osre_model_simultaneous, [as_number("level", level)], progress, options)

    def diagnostics(self) -> Table:
        """One row that describes the fit: its sizes, intercept, noise level, penalty and convergence."""
        return self._saved["diagnostics"] if self._saved else self._ask(lib.osre_model_diagnostics)

    def initial_fit(self) -> Table:
        """The sparse fit before its correction, with one row for every column of x, target or not."""
        return self._ask(lib.osre_model_initial_fit)

    def predict(self, x: ArrayLike, *, progress: Progress = None, **options: Any) -> Table:
        """The initial fit's `prediction` for each row of `x`, which is a probability for a binary response."""
        new = read_new_rows(x, self._columns)
        return self._work(lib.osre_model_predict_with, [borrow(new.matrix)], progress, options, new.rows)

    def mean_response(self, x: ArrayLike, level: float = LEVEL, *, progress: Progress = None, **options: Any) -> Table:
        """The corrected mean response at each row of `x`, with its interval. A row of zeros gives the intercept."""
        new = read_new_rows(x, self._columns)
        return self._work(
            lib.osre_model_mean_response_with,
            [borrow(new.matrix), as_number("level", level)],
            progress,
            options,
            new.rows,
        )

    def contrasts(
        self, loadings: Loadings, level: float = LEVEL, *, progress: Progress = None, **options: Any
    ) -> Table:
        """One combination of the coefficients for each row of `loadings`, or for each `{column: weight}`."""
        matrix, index = read_loadings(loadings, self._columns), loadings.index if is_frame(loadings) else None
        return self._work(
            lib.osre_model_contrasts_with, [borrow(matrix), as_number("level", level)], progress, options, index
        )

    def covariance(self, columns: Selection = None, *, progress: Progress = None, **options: Any) -> Table:
        """The covariance matrix of these coefficients, or of all, with one row for each entry, column by column."""
        chosen = Positions(self.table()["column"]) if columns is None else columns
        return self._work(lib.osre_model_covariance_with, self._listed(chosen), progress, options)

    def squared_norm(
        self, columns: Selection = None, level: float = LEVEL, *, progress: Progress = None, **options: Any
    ) -> Table:
        """The sum of the squared coefficients of these columns, or of all."""
        return self._work(
            lib.osre_model_squared_norm_with, [*self._listed(columns), as_number("level", level)], progress, options
        )

    def explained_variance(
        self, columns: Selection = None, level: float = LEVEL, *, progress: Progress = None, **options: Any
    ) -> Table:
        """The variance that these columns, or all, explain, and its share of the total."""
        return self._work(
            lib.osre_model_explained_variance_with,
            [*self._listed(columns), as_number("level", level)],
            progress,
            options,
        )

    def group_tests(
        self, groups: Iterable[Selection] | Mapping[Any, Selection], *, progress: Progress = None, **options: Any
    ) -> Table:
        """For each group, the test that none of its columns has an effect. A mapping's keys label the rows."""
        index, lists = read_groups(groups, self._columns)
        columns, _ = counted(np.concatenate([np.empty(0, np.uintp), *lists]))
        sizes, count = counted(np.array([len(group) for group in lists], np.uintp))
        return self._work(lib.osre_model_group_tests, [columns, sizes, count], progress, options, index)

    def curve(self, column: Hashable, points: ArrayLike | None = None, level: float = LEVEL) -> Table:
        """A column's centred effect with pointwise and simultaneous bands, at `points` or over its range."""
        grid = None if points is None else as_vector("points", points)
        return self._ask(
            lib.osre_model_curve, self._columns.position("column", column), *counted(grid), as_number("level", level)
        )

    def plot_curve(self, column: Hashable, ax: "Axes | None" = None, *, level: float = LEVEL) -> "Axes":
        """Draws `curve`, with the column's name on the axis."""
        position, names = self._columns.position("column", column), self._columns.names
        ax = self.curve(column, level=level).plot(ax)
        ax.set_xlabel(f"column {position}" if names is None else str(names[position]), parse_math=False)
        return ax

    def refit(self, y: ArrayLike, *, progress: Progress = None, **options: Any) -> "Model":
        """The same model for a new response, reusing the work that depends on x alone. It takes `threads`."""
        response, given = read("y", y, self._rows), new_options(options, self._columns)
        with Naming(x=self._columns, y=response.columns), Watching(given, progress):
            handle = create("model", lib.osre_model_refit, self._live(), borrow(response.matrix), given)
        return Model(self._kind, handle, self._columns, self._rows)

    def __repr__(self) -> str:
        table, facts = self.table(), self.diagnostics()
        rows = f"{facts['rows'][0]:.0f} rows{' in each split' if 'splits' in table else ''}"
        lines = [f"osre {self._kind} model: {rows}, {facts['columns'][0]:.0f} columns"]
        if len(table):
            which = f"The top {PRINTED_ROWS} of {len(table)} terms" if len(table) > PRINTED_ROWS else "Terms"
            lines.append(f"{which}, with {LEVEL:.0%} intervals and Holm's adjusted p-values:")
            top = table.top()
            shown = ["column", "estimate", "lower", "upper", "p_holm"] + ["status"] * bool(top["status"].any())
            lines.append(top.text(shown))
        if "basis_size" in table and (table["basis_size"] > 2).any():
            lines.append("The estimate of a smooth term is the mean square of its centred effect.")
        if flagged := np.count_nonzero(table["status"]):
            lines.append(f"Terms without inference: {flagged}. See `status` in table().")
        if "converged" in facts and not facts["converged"][0]:
            lines.append("The initial fit did not converge.")
        return "\n".join(lines)
