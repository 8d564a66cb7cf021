"""Ash scripts as Python modules, whose models run on the fastest device.

    risk = ash_lang.load("risk.ash")           # runs the file's top level
    risk.vol = 0.3                             # a file variable
    losses = risk.losses(1_000_000, weights)   # a named function

Values are copied each way. Numbers, bool, None, str, list, tuple and dict cross as their likes, and a callable as a
function. A NumPy array becomes nested arrays, and a pandas DataFrame an array of maps. Arrays of numbers, and equally
long rows of them, come back as float64 arrays. What cannot cross is a TypeError.

In a notebook, `%load_ext ash_lang` gives `%%ash` cells.
"""

import os
import threading
from collections.abc import Iterable
from typing import Any

from . import _conda  # noqa: F401 (it has to come first)

# isort: split
from . import _core
from ._module import Error, Function, Module, encode, new_script
from ._values import simplify

__all__ = ["Error", "Function", "Module", "load", "run"]
__version__: str = _core.version

_core.connect(Error, Function, simplify, threading.main_thread().ident or 0)


def load(path: str | os.PathLike[str], args: Iterable[str | os.PathLike[str]] = ()) -> Module:
    """Run the top level of an Ash file, and return its functions and file variables.

    `args` is what the script's argv() gives after its name. Each call makes a new module, with variables of its own.
    Raises Error if the file cannot be read or compiled, or if it fails.
    """
    script = new_script(args)
    script.load_file(os.fsencode(path))
    return Module(script, os.fsdecode(path))


def run(text: str, args: Iterable[str | os.PathLike[str]] = (), *, name: str = "<text>") -> Module:
    """Like load(), for the text of a script. `name` stands for it in reports."""
    script = new_script(args)
    script.load_text(name, encode(text))
    return Module(script, name)


def load_ipython_extension(shell: Any) -> None:
    """Called by `%load_ext ash_lang`."""
    from ._notebook import Notebook

    shell.register_magic_function(Notebook(shell).run_cell, "cell", "ash")
