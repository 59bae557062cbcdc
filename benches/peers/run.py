"""Runs the benchmarks, and rewrites each one's block of the performance page as soon as it finishes."""

import argparse
import platform
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from datetime import date
from functools import partial
from pathlib import Path

import inference
import screening
import sparse_fits

Part = Callable[[float], Iterator[str]]
"""Takes the effort, and yields lines of Markdown."""


def output_of(command: list[str], effort: float) -> Iterator[str]:
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        yield from (line.rstrip() for line in child.stdout or ())
    if child.returncode:
        raise RuntimeError(f"`{' '.join(command)}` failed")


def parts() -> dict[str, Part]:
    found: dict[str, Part] = {"inference": inference.table, "sparse": sparse_fits.table, "scores": screening.table}
    for name in ("models", "screening"):
        found[name] = partial(output_of, ["cargo", "bench", "--quiet", "--locked", "--bench", name])
    for rules in sorted(Path("bindings").glob("*/rules.mk")):
        make = ["make", "--silent", "--no-print-directory", f"PYTHON={sys.executable}"]
        found[rules.parent.name] = partial(output_of, [*make, f"bench-{rules.parent.name}"])
    return found


def markers(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?s)(<!-- begin {name} -->\n).*?(<!-- end {name} -->)")


def rewrite(page: Path, name: str, lines: list[str]) -> None:
    (processor, *_) = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or [platform.machine()]
    body = "\n".join(lines).strip() + f"\n\nMeasured on {date.today()}, on {processor}."
    # A table needs an empty line before it.
    body = re.sub(r"(?m)^([^|\n].*\n)\|", r"\1\n|", body)
    page.write_text(markers(name).sub(lambda found: f"{found[1]}\n{body}\n\n{found[2]}", page.read_text()))


def main() -> None:
    known, parser = parts(), argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(known)}; all by default")
    parser.add_argument("--effort", type=float, default=1.0, help="multiplies the peers' time budgets and caps")
    parser.add_argument("--page", type=Path, required=True)
    arguments = parser.parse_args()
    chosen, failed = arguments.parts or list(known), []
    for name in chosen:
        if name not in known or not markers(name).search(arguments.page.read_text()):
            parser.error(f"{name} must be one of {', '.join(known)}, and have a block in {arguments.page}")
    for name in chosen:
        lines, start = [], time.monotonic()
        try:
            for line in known[name](arguments.effort):
                print(line, flush=True)
                lines.append(line)
        except (RuntimeError, AssertionError) as error:
            print(f"{name} failed, and its block is unchanged: {error}", file=sys.stderr)
            failed.append(name)
            continue
        if not any(line.startswith("SKIPPED:") for line in lines):
            rewrite(arguments.page, name, lines)
        print(f"\n{name} took {time.monotonic() - start:.0f} s.\n", flush=True)
    if failed:
        sys.exit(f"These parts failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
