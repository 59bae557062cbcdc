"""Progress and Ctrl-C, both through the library's callback.

Python runs its signal handlers when the callback is entered. What they raise, or what the caller's
own function raises, cancels the call and is raised again once the library has returned.
"""

import sys
import threading
import time
from collections.abc import Callable

from ._errors import fault
from ._library import CData, call, ffi, lib, text

Progress = bool | Callable[[str, float], object] | None
"""True draws a bar, False does not, and None draws one in a terminal or a notebook.
A function receives each stage and the fraction of it that is done, and cancels by raising."""

QUIET_SECONDS = 1.0
BAR_WIDTH = 24


class Bar:
    """One line on standard error, which appears once the work has proved long."""

    def __init__(self, always: bool) -> None:
        self._always, self._start, self._drawn = always, time.monotonic(), ""

    def __call__(self, stage: str, fraction: float) -> None:
        if self._always or (time.monotonic() - self._start >= QUIET_SECONDS and _is_interactive()):
            line = f"osre [{'#' * int(fraction * BAR_WIDTH):.<{BAR_WIDTH}}] {fraction:4.0%} {stage}"
            self._draw(line.ljust(len(self._drawn)))

    def erase(self) -> None:
        if self._drawn:
            self._draw(" " * len(self._drawn) + "\r")

    def _draw(self, line: str) -> None:
        if line != self._drawn:
            print(f"\r{line}", end="", file=sys.stderr, flush=True)
            self._drawn = line


def _is_interactive() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


class Watching:
    """A context that reports the progress of the call that is made in it with these options."""

    def __init__(self, options: CData, progress: Progress) -> None:
        if not (progress is None or isinstance(progress, bool) or callable(progress)):
            raise fault("progress", "must be True, False, None or a function of a stage and a fraction")
        self._bar = Bar(always=progress is True)
        report = progress if callable(progress) else None if progress is False else self._bar
        raised: list[BaseException] = []
        self._raised = raised

        def on_progress(stage: CData, fraction: float, _: CData) -> int:
            if report is not None:
                report(text(stage), fraction)
            return 0

        def on_error(kind: object, error: BaseException, traceback: object) -> None:
            raised.append(error)

        # Signals reach only the main thread, so a silent call in another need never wait for the GIL.
        if progress or threading.current_thread() is threading.main_thread():
            self._callback = ffi.callback("osre_progress", on_progress, error=1, onerror=on_error)
            call(lib.osre_options_set_progress, options, self._callback, ffi.NULL)

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        self._bar.erase()
        if self._raised:
            raise self._raised.pop() from None
