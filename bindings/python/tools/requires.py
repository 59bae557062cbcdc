"""`requires.py TARGET MODULE...` fails, with a line that says what is absent, unless Python has them all."""

import sys
from importlib.util import find_spec

if __name__ == "__main__":
    target, *modules = sys.argv[1:]
    if sys.version_info < (3, 11):  # noqa: UP036
        print(f"SKIPPED: {target} needs Python 3.11 or later")
    elif absent := [module for module in modules if find_spec(module) is None]:
        print(f"SKIPPED: {target} needs the Python modules {', '.join(absent)}")
    else:
        sys.exit(0)
    sys.exit(1)
