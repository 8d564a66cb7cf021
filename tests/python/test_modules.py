import contextlib
import gc
import inspect
import io
import pydoc
import rlcompleter
import sys
import weakref
from pathlib import Path

import ash_lang
from support import InFolder, python

RISK = """local vol = 0.2;

// Not this line.

// The price
// after a move.
forge moved(price, by) { yield price * (1 + vol * by); }
forge apply(f, x) { yield f(x); }
forge caught(f) { attempt { f(); } handle (e) { yield e; } }
forge adder(n) { yield forge(x) { yield x + n; }; }
forge root() { yield sqrt; }
forge spread(f) { yield simulate(4, 1, forge() { yield f(random()) * 0 + 1; }); }
"""


class Modules(InFolder):
    def test_a_file_has_arguments_imports_and_variables_of_its_own(self):
        Path("lib").mkdir()
        Path("lib/rates.ash").write_text("local base = 0.03;")
        Path("lib/main.ash").write_text("@import <./rates.ash>;\nlocal words = argv(); local rate = rates.base;")
        first, second = ash_lang.load(Path("lib/main.ash"), args=["-n", Path("x")]), ash_lang.load("lib/main.ash")
        self.assertEqual(first.words, ["lib/main.ash", "-n", "x"])
        first.rate = 1
        self.assertEqual((first.rate, second.rate), (1, 0.03))
        self.assertRaises(TypeError, ash_lang.load, "lib/main.ash", "-n")
        self.assertRaisesRegex(ash_lang.Error, "cannot read nothing.ash", ash_lang.load, "nothing.ash")

    def test_names_are_checked(self):
        risk = ash_lang.run(RISK)
        self.assertEqual(risk.moved(by=5, price=100), 200)
        with self.assertRaisesRegex(AttributeError, "no file variable 'vlo'; it has vol"):
            risk.vlo = 1
        with self.assertRaises(AttributeError):
            risk.moved = 1
        self.assertFalse(hasattr(risk, "other"))
        self.assertRaisesRegex(TypeError, r"^moved\(price, by\) takes 2 arguments, not 1$", risk.moved, 1)
        self.assertRaisesRegex(TypeError, "unexpected argument 'bye'", risk.moved, 1, bye=2)
        self.assertRaisesRegex(TypeError, "two values for 'price'", risk.moved, 1, price=2)

    def test_help_and_completion(self):
        risk = ash_lang.run(RISK, name="risk.ash")
        self.assertEqual(risk.moved.__doc__, "The price\nafter a move.\n\nDeclared at risk.ash:7:7.")
        self.assertEqual(str(inspect.signature(risk.moved)), "(price, by)")
        self.assertEqual(rlcompleter.Completer({"risk": risk}).attr_matches("risk.mo"), ["risk.moved("])
        page = pydoc.plain(pydoc.render_doc(risk))
        for words in ("moved(price, by)\n", "after a move.", "vol = 0.2"):
            self.assertIn(words, page)
        self.assertIn("Run the top level", pydoc.render_doc(ash_lang))

    def test_functions_cross_both_ways(self):
        risk, other = ash_lang.run(RISK), ash_lang.run(RISK)
        self.assertEqual(risk.apply(risk.adder(1), 2), 3)
        self.assertEqual(risk.apply(other.adder(1), 2), 3)
        self.assertEqual(risk.apply(lambda x: risk.moved(x, 5), 100), 200)
        self.assertEqual(risk.root()(9), 3)
        self.assertEqual(risk.apply(lambda x: lambda: x, "kept")(), "kept")
        draws = []
        self.assertEqual(risk.spread(lambda x: draws.append(x) or 0).tolist(), [1] * 4)
        self.assertEqual(len(set(draws)), 4)
        add = ash_lang.run(RISK).adder(40)
        gc.collect()
        self.assertEqual(add(2), 42)

    def test_exceptions_in_callbacks(self):
        risk = ash_lang.run(RISK)
        self.assertEqual(risk.caught(lambda: {}["k"]), "KeyError: 'k'")
        self.assertIn("the result of a callback[0] is of type set", risk.caught(lambda: [set()]))
        with self.assertRaisesRegex(ash_lang.Error, "(?s)ZeroDivisionError.*<text>:8") as caught:
            risk.apply(lambda x: 1 / x, 0)
        self.assertIsInstance(caught.exception.__cause__, ZeroDivisionError)
        self.assertRaises(SystemExit, risk.caught, sys.exit)

        def endless(x):
            return risk.apply(endless, x)

        self.assertRaisesRegex(ash_lang.Error, "RecursionError|stack overflow", endless, 1)
        self.assertEqual(risk.moved(1, 0), 1)

    def test_exit_is_an_error(self):
        self.assertRaisesRegex(ash_lang.Error, "tried to exit with status 0", ash_lang.run, "exit(0);")
        with contextlib.redirect_stderr(io.StringIO()) as err:
            self.assertRaisesRegex(ash_lang.Error, "status 2", ash_lang.run, 'parse_options({"n": 1});', ["--m"])
        self.assertIn("--m", err.getvalue())

    def test_output_goes_to_the_streams_of_the_moment(self):
        script = ash_lang.run('forge f(g) { say 1; g(); each byte in "é" { write(byte); } say_error("!"); }')
        with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.redirect_stderr(io.StringIO()) as err:
            script.f(lambda: print(2))
        self.assertEqual((out.getvalue(), err.getvalue()), ("1\n2\né", "!\n"))
        out.close()
        with contextlib.redirect_stdout(out):
            self.assertRaisesRegex(ValueError, "closed file", script.f, print)

        class Meddler:
            def write(self, text):
                script.f(print)

        with contextlib.redirect_stdout(Meddler()):
            self.assertRaisesRegex(RuntimeError, "in the middle of writing", script.f, print)

    def test_a_circle_through_a_script_is_collected(self):
        def make():
            script = ash_lang.run("local hook = none; forge f() { yield 1; }")
            script.hook = lambda: script.f()
            return weakref.ref(script)

        alive = make()
        self.assertEqual(alive().hook(), 1)
        gc.collect()
        self.assertIsNone(alive())

    def test_calls_and_loads_leave_nothing_behind(self):
        growth = python("""
            import resource, numpy as np
            text = 'forge f(g, xs, r) { yield {"sum": g(xs), "r": r, "f": forge() { yield xs; }}; }'
            script = ash_lang.run(text)
            def work():
                for i in range(10_000):
                    script.f(lambda xs, load=bytearray(10_000): xs.sum(), np.ones(300), {"name": str(i) * 200})
                for i in range(300):
                    ash_lang.run(text).f(len, [], 0)
                return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
            before = work()
            print(work() - before)
        """)
        self.assertLess(int(growth), 4000)

    def test_a_row_that_is_kept_does_not_keep_its_matrix(self):
        growth = python("""
            import resource, numpy as np
            script = ash_lang.run("local kept = []; forge keep(rows) { push(kept, rows[0]); }")
            def work():
                for i in range(20):
                    script.keep(np.ones((50, 20_000)))
                return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
            before = work()
            print(work() - before)
        """)
        self.assertLess(int(growth), 40_000)  # a quarter of the matrices

    def test_neither_pandas_nor_ipython_is_imported(self):
        code = "import sys; ash_lang.run('forge f(x) {}').f(range(1)); print({'pandas', 'IPython'} & set(sys.modules))"
        self.assertEqual(python(code), "set()\n")
