"""The manual's Python samples."""

import contextlib
import io
import re
from pathlib import Path

import matplotlib
import pandas  # noqa: F401
import scipy  # noqa: F401
from support import ROOT, InFolder


def samples_in(page):
    """The language and the code of each, and the text that is shown under it."""
    return re.findall(r"(?s)```(\w+)\n(.*?)```(?:\s*```text\n(.*?)```)?", (ROOT / page).read_text())


def output_of(code, names):
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec(code, names)
    return printed.getvalue()


class Manual(InFolder):
    def test_the_page_on_python(self):
        matplotlib.use("agg")
        names = {}
        for language, code, shown in samples_in("docs/python.md"):
            if language == "ash":
                Path(code.split()[1]).write_text(code)
            elif language == "python":
                with self.subTest(code):
                    self.assertEqual(output_of(code, names), shown)
        self.assertTrue(Path("losses.png").read_bytes().startswith(b"\x89PNG"))

    def test_the_readme(self):
        samples = {language: (code, shown) for language, code, shown in samples_in("README.md")}
        script, shown = samples["ash"]
        Path("risk.ash").write_text(script)
        said, shortfall, loss = output_of(samples["python"][0], {}).splitlines()
        self.assertEqual(said + "\n", shown)
        self.assertIn(f"{float(shortfall):.2f}", said)
        self.assertLess(float(loss), 100)
