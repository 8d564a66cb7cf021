"""Runs a script once its imports are loaded, and then prints the seconds that it took."""

import runpy
import sys
import time

import numpy.random  # noqa: F401
import scipy.optimize
import scipy.signal  # noqa: F401

sys.argv = sys.argv[1:]
start = time.perf_counter()
runpy.run_path(sys.argv[0])
print("seconds", time.perf_counter() - start)
