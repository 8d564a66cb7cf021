import os

from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from support import ROOT, InFolder


class Cells(InFolder):
    def setUp(self):
        super().setUp()
        os.environ["IPYTHONDIR"] = os.getcwd()
        self.shell = InteractiveShell.instance()
        self.shell.display_formatter.active_types = self.shell.display_formatter.format_types
        self.addCleanup(InteractiveShell.clear_instance)
        self.addCleanup(self.shell.history_manager.end_session)
        self.value("%load_ext ash_lang")

    def value(self, cell):
        with capture_output() as self.shown:
            result = self.shell.run_cell(cell)
        result.raise_error()
        return result.result

    def test_the_cell_in_the_manual(self):
        self.value((ROOT / "docs/python.md").read_text().split("```ipython\n")[1].split("```")[0])
        self.assertEqual(["image/svg+xml" in output.data for output in self.shown.outputs], [True])
        self.assertEqual(self.value("model.vol = 0\nprices(2).tolist()"), [100, 100])

    def test_cells_build_on_one_another(self):
        self.value("%%ash\nlocal k = 2;\nforge f(x) { yield x * k; }\nforge g(x) { yield f(x) + 1; }\nsay k;")
        self.assertEqual(self.shown.stdout, "2\n")
        self.value("kept, g = g, 'mine'")
        self.assertEqual(self.value("%%ash\nforge f(x) { yield x * k * 10; }\nf(1)"), 20)
        self.assertEqual(self.value("f(2), kept(2), g"), (40, 41, "mine"))

    def test_only_pictures_are_shown(self):
        self.value('%%ash\nwrite_file("a.txt", "a"); plot_heatmap("a.png", [[1]]);')
        self.assertEqual(["image/png" in output.data for output in self.shown.outputs], [True])

    def test_an_error_is_the_report_alone(self):
        with capture_output() as shown:
            self.shell.run_cell("%%ash\nsay 1;\nsay nothing;")
        self.assertIn("error: undefined variable: nothing\n  --> <cell 1>:3:5", shown.stdout)
        self.assertNotIn("Traceback", shown.stdout)
        self.assertEqual(self.value("%%ash\n1 + 1"), 2)
