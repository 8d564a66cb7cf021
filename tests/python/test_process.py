"""Signals, threads, fork and exit. Each test has a process of its own."""

import textwrap
import unittest

from support import python

PRELUDE = '''
import os, signal, threading, time
TEXT = """
    forge spin(started) { started(); during yes {} }
    forge model(started) { started(); monte_carlo_risk(1e15, 1, 1, forge() { yield random(); }); }
    forge draws() { yield exact(sum(simulate(200000, 7, forge() { yield exp(random_normal()); }))); }
    forge count(n) { local total = 0; each i in range(n) { total += i % 7; } yield total; }
    forge wait_for(path, started) { started(); during not file_exists(path) {} }
"""
script = ash_lang.run(TEXT)
def interrupt_soon():
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
def spin_beside():
    started = threading.Event()
    threading.Thread(target=script.spin, args=(started.set,), daemon=True).start()
    started.wait()
'''


def lines(code, **environment):
    return python(PRELUDE + textwrap.dedent(code), **environment).splitlines()


class Process(unittest.TestCase):
    # The timer's thread can only send the signal if the GIL is free.
    def test_ctrl_c_stops_a_loop_and_a_model(self):
        found = lines("""
            signal.signal(signal.SIGINT, signal.default_int_handler)
            for function in (script.spin, script.model):
                try:
                    function(interrupt_soon)
                except KeyboardInterrupt:
                    print(script.count(7))
            signal.signal(signal.SIGINT, lambda *_: 1 / 0)
            try:
                script.spin(interrupt_soon)
            except ZeroDivisionError:
                print("own handler")
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            script.wait_for("/", lambda: os.kill(os.getpid(), signal.SIGINT))
            print("ignored")
        """)
        self.assertEqual(found, ["21.0", "21.0", "own handler", "ignored"])

    def test_ctrl_c_stops_the_wait_for_another_thread(self):
        found = lines("""
            signal.signal(signal.SIGINT, signal.default_int_handler)
            spin_beside()
            try:
                interrupt_soon()
                script.count(7)
            except KeyboardInterrupt:
                print(ash_lang.run(TEXT).count(7))
        """)
        self.assertEqual(found, ["21.0"])

    def test_threads_share_a_module_or_have_their_own(self):
        found = lines("""
            from concurrent.futures import ThreadPoolExecutor
            def work(i):
                own = ash_lang.run(TEXT) if i % 2 else script
                return own.count(700_000), own.draws()
            with ThreadPoolExecutor(4) as pool:
                print(set(pool.map(work, range(16))) == {(2_100_000, script.draws())})
        """)
        self.assertEqual(found, ["True"])

    def test_forked_workers_get_the_same_bits(self):
        found = lines(
            """
            import multiprocessing
            def work(_):
                return script.draws(), ash_lang.run(TEXT).draws(), script.count(7_000_000)
            first = work(0)
            with multiprocessing.get_context("fork").Pool(2) as pool:
                print(pool.map(work, range(2)) == [first] * 2)
            """,
            PYRE_KERNELS="always",
        )
        self.assertEqual(found, ["True"])

    def test_a_child_refuses_a_module_that_another_thread_was_running(self):
        found = lines("""
            spin_beside()
            if os.fork() == 0:
                try:
                    script.count(7)
                except RuntimeError as error:
                    print(error, flush=True)
                os._exit(0)
            os.wait()
        """)
        self.assertEqual(found, ["another thread was using this module when the process forked; load it again"])

    def test_python_exits_while_daemon_threads_are_in_ash(self):
        found = lines("""
            busy = "forge back(f) { during yes { f(); } } forge once() { yield [1]; }"
            def call_for_ever(once):
                while True:
                    once()
            threading.Thread(target=ash_lang.run(busy).back, args=(lambda: time.sleep(0),), daemon=True).start()
            threading.Thread(target=call_for_ever, args=(ash_lang.run(busy).once,), daemon=True).start()
            time.sleep(0.1)
            print("leaving")
        """)
        self.assertEqual(found, ["leaving"])
