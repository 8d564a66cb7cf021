"""A loaded script and its functions, as Python sees them."""

import codecs
import os
import sys
import types
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from . import _core

if TYPE_CHECKING:
    import inspect


class Error(Exception):
    """A script did not compile, or raised an error that it did not catch. The text is Ash's report.

    If the error came from a Python function that the script called, that exception is the `__cause__`.
    """

    __module__ = "ash_lang"


class Function(_core.Function):
    """A function of a script. It takes its arguments by position or by name, and releases the GIL while it runs."""

    __module__ = "ash_lang"

    def _describe(self, description: dict[str, Any]) -> int:
        """Return how many arguments it takes, or -1 if only the call can tell."""
        parameters = description["parameters"]
        self._parameters: tuple[str, ...] | None = None if parameters is None else tuple(parameters)
        self._place: str = description["place"]
        self.__name__ = self.__qualname__ = description["name"] or "<lambda>"
        where = f"Declared at {self._place}." if self._place else ""
        self.__doc__ = f"{description['comment']}\n\n{where}".strip()
        return -1 if self._parameters is None else len(self._parameters)

    def _heading(self) -> str:
        return f"{self.__name__}({'...' if self._parameters is None else ', '.join(self._parameters)})"

    def _name_of(self, index: int) -> str:
        """Name an argument, or for -1 the result, so that a subscript can follow."""
        if index < 0:
            return f"{self.__name__}(): result"
        return f"{self.__name__}(): argument {index + 1}" + (f", {self._parameters[index]}" if self._parameters else "")

    def _in_order(self, positional: tuple[object, ...], named: dict[str, object] | None) -> tuple[object, ...]:
        named = named or {}
        rest = (self._parameters or ())[len(positional) :]
        for name in named:
            if name not in rest:
                problem = "two values for" if name in (self._parameters or ()) else "an unexpected argument"
                raise TypeError(f"{self._heading()} got {problem} {name!r}")
        given = len(positional) + len(named)
        if self._parameters is not None and given != (wanted := len(self._parameters)):
            raise TypeError(f"{self._heading()} takes {wanted} argument{'' if wanted == 1 else 's'}, not {given}")
        return positional + tuple(named[name] for name in rest)

    @property
    def __signature__(self) -> "inspect.Signature":
        from inspect import Parameter, Signature
        from keyword import iskeyword

        if self._parameters is None or any(map(iskeyword, self._parameters)):
            return Signature([Parameter("args", Parameter.VAR_POSITIONAL)])
        return Signature([Parameter(name, Parameter.POSITIONAL_OR_KEYWORD) for name in self._parameters])

    # With this, help() and editors take it for a function.
    def __get__(self, instance: object, owner: type | None = None) -> "Function":
        return self

    def __repr__(self) -> str:
        return f"<Ash function {self._heading()}>"


class Module(types.ModuleType):
    """A script that has run, from load() or run(). Its named functions and file variables are attributes.

    Reading a variable gives a copy, so to change a part of one, assign the whole again. Threads take turns in one
    module, and different modules run side by side.
    """

    __module__ = "ash_lang"
    __slots__ = ("__script", "__variables")
    __script: _core.Script
    __variables: frozenset[str]

    def __init__(self, script: _core.Script, name: str) -> None:
        super().__init__(os.path.basename(name).removesuffix(".ash"), f"The Ash script {name}.")
        super().__setattr__("_Module__script", script)
        vars(self).update(__file__=name, __all__=[])
        self.__read_names__()

    # A name of this form leaves all plain ones to the script.
    def __read_names__(self) -> None:
        functions, variables = self.__script.names()
        own = vars(self)
        for name in own["__all__"]:
            own.pop(name, None)
        own.update({name: self.__script.get(name) for name in functions}, __all__=[*functions, *variables])
        super().__setattr__("_Module__variables", frozenset(variables))

    def __getattr__(self, name: str) -> Any:
        if name not in self.__variables:
            raise AttributeError(f"{self.__file__} has no function or file variable {name!r}", name=name, obj=self)
        return self.__script.get(name)

    def __setattr__(self, name: str, value: object) -> None:
        if name not in self.__variables:
            known = ", ".join(sorted(self.__variables)) or "none"
            raise AttributeError(f"{self.__file__} has no file variable {name!r}; it has {known}")
        self.__script.set(name, value)

    def __dir__(self) -> list[str]:
        return list(vars(self)["__all__"])

    def __repr__(self) -> str:
        return f"<Ash module {self.__file__!r}>"


def encode(text: str) -> bytes:
    if not isinstance(text, str):
        raise TypeError(f"a script's text is a str, not {type(text).__name__}")
    return text.encode(errors="surrogateescape")


def new_script(
    args: Iterable[str | os.PathLike[str]], interactive: bool = False, saved: Callable[[bytes], None] | None = None
) -> _core.Script:
    """Make an empty VM whose output goes to whatever sys.stdout and sys.stderr are at the time."""
    if isinstance(args, str | bytes):
        raise TypeError("args is a list of strings, not one string")
    # A script may write a character byte by byte.
    decoders = {stream: codecs.getincrementaldecoder("utf-8")("replace") for stream in (1, 2)}

    def write(stream: int, data: bytes) -> None:
        file = sys.stdout if stream == 1 else sys.stderr
        if file is not None:
            file.write(decoders[stream].decode(data))

    return _core.Script(tuple(map(os.fsencode, args)), interactive, write, saved)
