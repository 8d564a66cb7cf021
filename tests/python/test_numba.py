"""One process with two LLVMs, OpenBLAS and a fork."""

import unittest

import numba  # noqa: F401
from support import python

ASH = """
script = ash_lang.run('''
    forge product(a) { yield matrix_mul(a, a); }
    forge squares(xs) { yield sum(parallel_map(xs, forge(x) { yield x * x; })); }
    forge count(n) { local total = 0; each i in range(n) { total += i % 7; } yield total; }''')
def ours():
    return script.product(a).sum(), script.squares(a.ravel()), script.count(70_000_000)
"""

NUMBA = """
import numba
@numba.njit
def squares(xs):
    return (xs * xs).sum()
def theirs():
    return (a @ a).sum(), squares(a.ravel()), 210_000_000
"""


class BesideNumba(unittest.TestCase):
    def test_either_may_compile_first(self):
        for order in ("ours() == theirs()", "theirs() == ours()"):
            start = "import os, numpy as np\na = np.arange(40_000.0).reshape(200, 200) % 10"
            end = f"assert {order}\nif os.fork() == 0: os._exit(not {order})\nprint(os.wait()[1])"
            self.assertEqual(python(f"{start}{ASH}{NUMBA}{end}", PYRE_KERNELS="always"), "0\n")
