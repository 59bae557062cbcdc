"""Life in a Python process: imports, pickles, forks, threads, progress and Ctrl-C."""

import copy
import io
import multiprocessing
import pickle
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import assert_same

import osre
from osre import _progress


def run(program):
    return subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=60, check=False)


def test_numpy_and_cffi_are_enough():
    program = """
import sys, numpy as np, osre
x = np.random.default_rng(0).normal(size=(30, 40))
repr(osre.fit_linear(x, x[:, 0] + np.sin(x[:, 1]))), repr(osre.screen(x, x[:, 0]))
print(sorted({"pandas", "scipy", "sklearn", "matplotlib", "dask"} & set(sys.modules)))
"""
    assert run(program).stdout == "[]\n"


def test_an_old_library_is_refused():
    program = """
import sys, types
sys.modules["osre._native"] = types.SimpleNamespace(ffi=None, lib=types.SimpleNamespace(osre_abi_version=lambda: 0))
import osre
"""
    assert "ImportError: osre needs version" in run(program).stderr


def test_pickles(frame, y):
    model = osre.fit_linear(frame, y)
    restored = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(model))))
    assert repr(restored) == repr(model)
    assert restored.to_pandas().equals(model.to_pandas())
    for question in (lambda: restored.predict(frame), lambda: restored.table(0.9), lambda: restored.refit(y)):
        with pytest.raises(RuntimeError, match="restored from a pickle"):
            question()
    table = model.predict(frame)
    assert pickle.loads(pickle.dumps(table)).to_pandas().equals(table.to_pandas())
    assert_same(copy.deepcopy(model).predict(frame), table)


def test_a_model_owns_its_data(x, y):
    model, new = osre.fit_linear(x, y), x[:2].copy()
    before = model.mean_response(new)
    x[:] = y[:] = 0
    assert_same(model.mean_response(new), before)


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_uses_threads_and_its_parents_model():
    x = np.random.default_rng(0).normal(size=(100, 1500))
    y = x[:, 0] + np.sin(x[:, 1])
    model, context = osre.fit_linear(x, y, threads=2), multiprocessing.get_context("fork")
    results = context.Queue()
    child = context.Process(target=lambda: results.put([osre.fit_linear(x, y, threads=2), model.refit(y)]), daemon=True)
    child.start()
    for found in results.get(timeout=60):
        assert_same(found.table(), model.table(), 1e-9)
    child.join()


def test_threads_share_a_model(x, y):
    model = osre.fit_linear(x, y)
    with ThreadPoolExecutor(4) as pool:
        for table in pool.map(lambda _: model.simultaneous(draws=100), range(8)):
            assert_same(table, model.simultaneous(draws=100))


@pytest.mark.parametrize(
    "name", ["predict", "mean_response", "contrasts", "covariance", "squared_norm", "explained_variance"]
)
def test_a_long_question_takes_threads_and_can_be_cancelled(x, y, name):
    question = getattr(osre.fit_linear(x, y), name)
    about = x if name in ("predict", "mean_response", "contrasts") else range(40)
    assert_same(question(about, threads=3), question(about))
    with pytest.raises(ZeroDivisionError):
        question(about, progress=lambda *_: 1 / 0)
    with pytest.raises(ValueError, match=f"does not apply to {name}, which takes threads"):
        question(about, seed=1)


def test_the_gil_is_released():
    """With no forced switches, this thread can run during another's call only if that call lets go."""
    y, inside, stop = np.random.default_rng(0).normal(size=4000), threading.Event(), []

    def report(*_):
        inside.set()
        if stop:
            raise InterruptedError

    x, interval = np.broadcast_to(np.sin(y)[:, None], (4000, 200_000)), sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        with ThreadPoolExecutor(1) as pool:
            work = pool.submit(osre.screen, x, y, statistic="distance", threads=1, progress=report)
            inside.wait()
            stop.append(True)
    finally:
        sys.setswitchinterval(interval)
    assert isinstance(work.exception(), InterruptedError)


def test_a_progress_function_hears_stages_and_can_cancel(x, y):
    heard = []
    osre.fit_linear(x, y, progress=lambda *report: heard.append(report))
    assert heard
    assert all(isinstance(stage, str) and 0 <= fraction <= 1 for stage, fraction in heard)
    with pytest.raises(ZeroDivisionError):
        osre.screen_gcps(x, y, progress=lambda *_: 1 / 0)
    with pytest.raises(StopIteration):
        osre.screen_gcps(x, y, progress=lambda *_: next(iter(())))


@pytest.mark.parametrize(
    ("progress", "is_terminal", "quiet", "is_drawn"),
    [
        (True, False, 99, True),
        (None, True, 0, True),
        (None, True, 99, False),
        (None, False, 0, False),
        (False, True, 0, False),
    ],
)
def test_the_bar(monkeypatch, x, y, progress, is_terminal, quiet, is_drawn):
    stream = io.StringIO()
    stream.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(_progress, "QUIET_SECONDS", quiet)
    osre.fit_linear(x, y, progress=progress)
    written = stream.getvalue()
    assert (written.startswith("\rosre [") and written.endswith(" \r")) if is_drawn else written == ""


@pytest.mark.parametrize(
    "work",
    [
        "osre.fit_linear(x, y, preset='paper', threads=1)",
        "osre.fit_additive(x, y, preset='paper', threads=2, progress=False)",
        "osre.screen(np.broadcast_to(x[0, :, None], (4000, 1_000_000)), x[1], statistic='distance')",
        "small.simultaneous(draws=10_000_000)",
        "small.mean_response(np.broadcast_to(x[0, :300], (300_000, 300)), threads=1)",
        "wide.predict(np.broadcast_to(x[0], (10_000_000, 4000)), threads=1)",
    ],
)
def test_ctrl_c_stops_within_a_second_and_python_goes_on(work):
    program = f"""
import signal, numpy as np, osre
signal.signal(signal.SIGINT, signal.default_int_handler)
x = np.random.default_rng(0).normal(size=(200, 4000))
y = x[:, 0] + np.sin(x[:, 1])
small, wide = osre.fit_linear(x[:, :300], y), osre.fit_linear(x, y, targets=0)
try:
    print("started", flush=True)
    {work}
except KeyboardInterrupt:
    print("interrupted", flush=True)
print(osre.screen_gcps(x, y).top(1).labels)
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen([sys.executable, "-c", program], **pipes) as child:
        try:
            assert child.stdout.readline() == "started\n"
            time.sleep(0.5)
            child.send_signal(signal.SIGINT)
            sent = time.monotonic()
            assert child.stdout.readline() == "interrupted\n"
            assert time.monotonic() - sent < 1
            assert child.stdout.read() == "[0]\n"
        finally:
            child.kill()
