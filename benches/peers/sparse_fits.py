"""The lasso and the group lasso at one penalty: osre against glmnet, grpreg and adelie, at equal objective values."""

import os
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from capped import Record, run, timed, watch_memory
from designs import Array
from sparse_problems import BASIS_SIZE, Problem, simulate

import osre

AGREEMENT = 1e-6
"""The relative gap within which two objective values count as equal."""
CAP_SECONDS = 30
RUNS = 5
PATH_LENGTHS = (1, 10)
# From looser than each peer's default to much tighter.
TOLERANCES = {
    "glmnet": [1e-6, 1e-7, 1e-8, 1e-9, 1e-10, 1e-12],
    "adelie": [1e-6, 1e-7, 1e-8, 1e-9, 1e-10, 1e-12],
    "grpreg": [1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-8],
}
CASES = [
    ("lasso", "AR 0.5", 200, 2000, 0.1),
    ("lasso", "AR 0.5", 200, 2000, 0.02),
    ("lasso", "equal 0.8", 200, 2000, 0.05),
    ("lasso", "AR 0.5", 1000, 10_000, 0.04),
    ("lasso", "AR 0.5", 20_000, 200, 0.005),
    ("binary lasso", "AR 0.5", 500, 5000, 0.1),
    ("group lasso", "AR 0.5", 200, 1000, 0.2),
    ("group lasso", "AR 0.5", 1000, 500, 0.08),
]

Solver = Callable[[Array, float], tuple[float, Array]]
"""Takes a path of penalties and a tolerance; gives the seconds, and the intercept and coefficients at its end."""


def own_fit(cap: float, case: tuple[str, str, int, int, float]) -> Iterator[Record]:
    problem = simulate(*case)
    methods: dict[str, Callable[..., osre.Model]] = {
        "lasso": osre.fit_linear,
        "binary lasso": osre.fit_logistic,
        "group lasso": partial(osre.fit_additive, basis_size=BASIS_SIZE, knots="quantile", measure="sample"),
    }
    method = methods[problem.kind]

    def fit() -> tuple[osre.Model, Array]:
        model = method(problem.x, problem.y, preset="paper", penalty=problem.penalty, targets=[], threads=1)
        return model, model.initial_fit()["initial"]

    def refit(model: osre.Model) -> Array:
        """Solves again from zero, on the columns that `model` has prepared."""
        initial: Array = model.refit(problem.y).initial_fit()["initial"]
        return initial

    memory = watch_memory()
    _, (model, initial) = timed(fit, cap)
    megabytes, norms = memory(), np.sqrt(initial) if problem.width > 1 else np.abs(initial)
    objective = problem.objective(model.predict(problem.x)["linear_predictor"], norms)
    ready = min(timed(partial(refit, model), cap)[0] for _ in range(RUNS))
    assert np.array_equal(refit(model), initial)
    del model
    seconds, terms = min(timed(fit, cap)[0] for _ in range(RUNS)), int(np.count_nonzero(norms))
    yield {"seconds": seconds, "ready": ready, "megabytes": megabytes, "objective": objective, "terms": terms}


def adelie_solver(problem: Problem, cap: float) -> Solver:
    import adelie

    groups = np.arange(0, problem.design.shape[1], problem.width)
    family = adelie.glm.binomial if problem.kind == "binary lasso" else adelie.glm.gaussian

    def solve(path: Array, tolerance: float) -> tuple[float, Array]:
        options = {"tol": tolerance, "irls_tol": tolerance, "early_exit": False, "progress_bar": False}
        fit = partial(adelie.grpnet, problem.design, family(problem.y), groups=groups, lmda_path=path, **options)
        seconds, state = timed(fit, cap)
        return seconds, np.append(state.intercepts[-1], state.betas[-1].toarray())

    return solve


def r_solver(problem: Problem, cap: float, package: str, folder: Path) -> tuple[Solver, int, str]:
    """A solver that asks one R process, with that process's id and the package's version."""
    np.append(problem.y, problem.design.ravel(order="F")).tofile(folder / "data")
    family = "binomial" if problem.kind == "binary lasso" else "gaussian"
    script = Path(__file__).with_name("sparse_fits.R")
    command = [os.environ["PEERS_RSCRIPT"], script, folder, package, family, *problem.design.shape, problem.width]
    process = subprocess.Popen(list(map(str, command)), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def answer() -> str:
        if not (line := process.stdout.readline() if process.stdout else ""):
            raise RuntimeError(f"{package} failed")
        return line

    def solve(path: Array, tolerance: float) -> tuple[float, Array]:
        print(tolerance, *path.tolist(), file=process.stdin, flush=True)
        return float(timed(answer, cap)[1]), np.fromfile(folder / "solution")

    identity, release = answer().split()
    return solve, int(identity), release


def peer_fit(
    cap: float, case: tuple[str, str, int, int, float], peer: str, goal: float, folder: str
) -> Iterator[Record]:
    """The peer's fastest setting that reaches the objective `goal`, and the lowest objective that it reaches at all."""
    problem = simulate(*case)
    if peer == "adelie":
        solve, process, release = adelie_solver(problem, cap), os.getpid(), version(peer)
    else:
        solve, process, release = r_solver(problem, cap, peer, Path(folder))
    memory, megabytes, times = watch_memory(process), None, []
    for path in map(problem.path, PATH_LENGTHS):
        for tolerance in TOLERANCES[peer]:
            _, solution = solve(path, tolerance)
            megabytes = memory() if megabytes is None else megabytes
            if problem.objective_at(solution) <= goal * (1 + AGREEMENT):
                times.append(min(solve(path, tolerance)[0] for _ in range(RUNS)))
                break
    best = problem.objective_at(solve(problem.path(PATH_LENGTHS[-1]), TOLERANCES[peer][-1])[1])
    yield {"seconds": min(times, default=None), "megabytes": megabytes, "objective": best, "version": release}


def table(effort: float) -> Iterator[str]:
    yield (
        "| Problem | Design | Penalty / largest | Terms used | osre, ms | Its solver, ms | osre, extra MB | Peer "
        "| Peer, ms | Peer, extra MB | Times osre | Times its solver | osre's gap |"
    )
    yield "|---|---|--:|--:|--:|--:|--:|---|--:|--:|--:|--:|--:|"
    cap, versions = CAP_SECONDS * effort, {}
    for case in CASES:
        kind, design, rows, columns, share = case
        outcome = run(own_fit, cap, case)
        assert outcome.records, f"osre {outcome.cap} on {case}"
        (own,) = outcome.records
        for peer in ("grpreg" if kind == "group lasso" else "glmnet", "adelie"):
            with TemporaryDirectory() as folder:
                outcome = run(peer_fit, cap, case, peer, own["objective"], folder)
            figures = f"{outcome.cap} | | | |"
            for theirs in outcome.records:
                gap, versions[peer] = own["objective"] / theirs["objective"] - 1, theirs["version"]
                assert abs(gap) <= AGREEMENT, f"the objectives of osre and {peer} differ by {gap:.1e} on {case}"
                ratios = " | ".join(f"{theirs['seconds'] / own[time]:.1f}" for time in ("seconds", "ready"))
                figures = f"{1e3 * theirs['seconds']:.1f} | {theirs['megabytes']:.0f} | {ratios} | {gap:.0e}"
            yield (
                f"| {kind} | {design}, {rows} x {columns} | {share} | {own['terms']} | {1e3 * own['seconds']:.1f} "
                f"| {1e3 * own['ready']:.1f} | {own['megabytes']:.0f} | {peer} | {figures} |"
            )
    yield ""
    yield ", ".join(f"{peer} {release}" for peer, release in versions.items()) + "."
