"""Follows docs/python.md: its Ash goes to the file that it names, and its Python prints the text under it."""

import contextlib
import io
import re
from pathlib import Path

import matplotlib
import pandas  # noqa: F401
import scipy  # noqa: F401
from support import ROOT, InFolder


class Manual(InFolder):
    def test_the_samples_print_what_is_shown(self):
        matplotlib.use("agg")
        page = (ROOT / "docs/python.md").read_text()
        names = {}
        for language, code, shown in re.findall(r"(?s)```(\w+)\n(.*?)```(?:\s*```text\n(.*?)```)?", page):
            if language == "ash":
                Path(code.split()[1]).write_text(code)
            elif language == "python":
                with contextlib.redirect_stdout(io.StringIO()) as printed:
                    exec(code, names)
                with self.subTest(code):
                    self.assertEqual(printed.getvalue(), shown)
        self.assertTrue(Path("losses.png").read_bytes().startswith(b"\x89PNG"))
