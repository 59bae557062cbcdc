from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[3]


def assert_same(found, wanted, rtol=0.0):
    assert list(found) == list(wanted)
    for name in wanted:
        np.testing.assert_allclose(np.asarray(found[name], float), wanted[name], rtol, rtol * 1e-3, err_msg=name)
