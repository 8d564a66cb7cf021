"""run.py MODULE: runs one file of tests. The status is 77 if it needs a package that is missing."""

import importlib
import sys
import unittest

OPTIONAL = {"IPython", "matplotlib", "numba", "numpy", "pandas", "scipy"}

try:
    tests = importlib.import_module(sys.argv[1])
except ModuleNotFoundError as missing:
    if missing.name not in OPTIONAL:
        raise
    print(f"skipped: {missing.name} is not installed")
    sys.exit(77)
result = unittest.main(tests, argv=sys.argv[:1] + sys.argv[2:], exit=False).result
sys.exit(1 if not result.wasSuccessful() or result.testsRun == 0 else 77 if result.skipped else 0)
