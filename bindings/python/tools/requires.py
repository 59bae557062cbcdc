"""`requires.py TARGET MODULE...` fails, with a line that says what is absent, unless Python has them all."""

import sys
from importlib.util import find_spec

if __name__ == "__main__":
    target, *modules = sys.argv[1:]
    absent = ["Python 3.11 or later"] * (sys.version_info < (3, 11))
    absent += [f"the Python package {module}" for module in modules if find_spec(module) is None]
    if absent:
        print(f"SKIPPED: {target} needs {', '.join(absent)}")
    sys.exit(bool(absent))
