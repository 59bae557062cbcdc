"""Installs the package outside the checkout, from a wheel and from a git URL, and runs the manual's example."""

import os
import re
import subprocess
import sys
import venv
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[3]

CHECKS = """
import sys
from pathlib import Path

assert Path(osre.__file__).is_relative_to(sys.prefix) and Path(osre.__file__).with_name("py.typed").exists()
assert set(model.table().top(2)["column"]) == {0, 1} and osre.screen_gcps(x, y)["selected"][:2].all()
"""


def main(folder: Path) -> None:
    # The two builds share their dependencies. maturin moves the library that it builds, so not from target/.
    environment = {**os.environ, "CARGO_TARGET_DIR": str(ROOT / "build/python/cargo"), "PIP_NO_CACHE_DIR": "1"}
    environment.pop("PYTHONPATH", None)

    def run(*command: str | Path) -> None:
        subprocess.run(command, cwd=folder, env=environment, check=True)

    run(sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", ROOT)
    (wheel,) = folder.glob("osre-*.whl")
    example = re.findall(r"(?s)```python\n(.*?)```", (ROOT / "docs/python.md").read_text())[0]
    for name, source in (("wheel", str(wheel)), ("git", f"git+{ROOT.as_uri()}")):
        venv.create(folder / name, with_pip=True)
        python = folder / name / "bin/python"
        run(python, "-m", "pip", "install", "--quiet", source)
        run(python, "-c", example + CHECKS)
        print(f"Python: installed from the {name} source, and ran the example.")


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        main(Path(temporary))
