"""The `%%ash` cells of IPython and Jupyter."""

import os
from typing import Any

from IPython.core.error import UsageError
from IPython.display import SVG, Image, display

from ._module import Error, Module, encode, new_script


class CellError(Error):
    """Shown as Ash's report alone, since the Python frames around a cell say nothing."""

    def _render_traceback_(self) -> list[str]:
        return str(self).splitlines()


def show_picture(path: bytes) -> None:
    name = os.fsdecode(path)
    kind = {".png": Image, ".svg": SVG}.get(os.path.splitext(name)[1].lower())
    if kind is not None and os.path.isfile(name):
        display(kind(filename=name))


class Notebook:
    """All cells share one script, as the entries at Ash's prompt do."""

    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.script = new_script((), interactive=True, saved=show_picture)
        self.script.load_text("<notebook>", b"")
        self.module = Module(self.script, "<notebook>")
        self.cells = 0

    def run_cell(self, line: str, cell: str) -> Any:
        """Run the cell as Ash. The functions that it declares become Python names.

        A final expression is the cell's value, and a picture that it saves is shown. Later cells see its variables
        and functions. After `%%ash model`, Python can read and set the variables of all cells as `model.NAME`.
        """
        if module_name := line.strip():
            if not module_name.isidentifier():
                raise UsageError(f"%%ash takes only a name for the module, not {module_name!r}")
            self.shell.user_ns[module_name] = self.module
        self.cells += 1
        name = f"<cell {self.cells}>"
        try:
            # The empty line stands for `%%ash`, so that reports count lines as the editor does.
            return self.script.load_text(name, encode("\n" + cell))
        except Error as error:
            raise CellError(*error.args) from error.__cause__
        finally:
            self.publish_functions_of(name)

    def publish_functions_of(self, cell: str) -> None:
        self.module.__read_names__()
        for name in self.script.names()[0]:
            function = getattr(self.module, name)
            if function._place.startswith(cell):
                self.shell.user_ns[name] = function
