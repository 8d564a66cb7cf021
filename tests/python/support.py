import os
import subprocess
import sys
import tempfile
import textwrap
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def python(code, **environment):
    """Run the code in a process of its own, after `import ash_lang`. It must succeed; returns what it prints."""
    command = [sys.executable, "-B", "-c", "import ash_lang\n" + textwrap.dedent(code)]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, f"status {done.returncode}: {done.stderr}"
    return done.stdout


class InFolder(unittest.TestCase):
    """Each test runs in an empty folder."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)
