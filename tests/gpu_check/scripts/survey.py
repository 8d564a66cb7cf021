"""Prints which peers this Python has, and each cuBLAS among its packages. It imports none of them."""

import json
import sys
from importlib.util import find_spec
from pathlib import Path

MODULES = {"CuPy": "cupy", "numba-cuda": "numba", "JAX": "jax"}


def say(**fields: str) -> None:
    print(json.dumps(fields, separators=(",", ":")))


def main() -> None:
    for name, module in MODULES.items():
        if find_spec(module):
            say(event="peer", name=name)
    # NVIDIA's wheels are nvidia/cublas up to CUDA 12, and nvidia/cu13 after it. Conda's is in the prefix.
    folders = [folder for entry in sys.path for folder in sorted(Path(entry).glob("nvidia/*/lib"))]
    for folder in [*folders, Path(sys.prefix, "lib")]:
        for library in sorted(folder.glob("libcublas.so.??"), reverse=True):
            say(event="cublas", path=str(library))


if __name__ == "__main__":
    main()
