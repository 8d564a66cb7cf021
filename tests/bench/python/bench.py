"""bench.py ASHVM [PART...]: what it costs to call Ash from Python."""

import os
import statistics
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

try:
    import numpy as np
except ImportError:
    print("python: skipped, since NumPy is not installed")
    sys.exit()

import ash_lang

EXAMPLES = Path(__file__).resolve().parents[3] / "examples"
ASHVM = sys.argv[1]

SMALL = """
local kept = none;
forge price(spot, strike, rate) { yield spot - strike * (1 + rate); }
forge last(xs) { yield xs[len(xs) - 1]; }
forge give() { yield kept; }
forge apply(f, xs, name) { yield {"name": name, "value": f(xs)}; }
"""

# Each example's argument, for about a second of work.
MODELS = {
    "asian_option": 1_000_000,
    "epidemic": 100_000,
    "heston_asian": 500_000,
    "lorenz_ensemble": 50_000,
    "lyapunov": 100_000,
    "one_factor_credit": 400_000,
    "option_price": 200_000_000,
    "tail_loss": 2_000_000,
}

# Work for the JIT, in a function that only its caller in Python gives types to.
SMOOTH = """
forge smooth(xs, rounds, weight) {
    local level = 0;
    each round in range(rounds) { each x in xs { level = level + weight * (x - level); } }
    yield level;
}
"""


def require(holds, what):
    if not holds:
        sys.exit(f"python: wrong answer: {what}")


def seconds_of(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def in_turns(ours, peer, rounds):
    """The median seconds of each, and the median of their ratios. Each gives its own seconds."""
    times = [(ours(), peer()) for _ in range(rounds)]
    return (*map(statistics.median, zip(*times, strict=True)), statistics.median(a / b for a, b in times))


def fresh_python(setup, timed):
    """The seconds that the code takes in a new process, and what it prints."""
    code = f"import sys, time\n{setup}\nstart = time.perf_counter()\n{timed}\nprint(time.perf_counter() - start)"
    *printed, seconds = subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()
    return float(seconds), printed


def start():
    runs = [fresh_python("import numpy", f"import ash_lang; ash_lang.run({SMALL!r})")[0] for _ in range(21)]
    print(f"importing and loading a small script: {statistics.median(runs) * 1e3:.1f} ms (target: 20)")


def calls():
    script = ash_lang.run(SMALL)
    require(script.price(100, 50, 0.5) == 25, "price")
    count = 100_000

    def work():
        for _ in range(count):
            script.price(100, 50.0, 0.5)

    seconds = statistics.median(seconds_of(work) for _ in range(11))
    print(f"a call with three numbers: {seconds / count * 1e6:.2f} microseconds (target: 3)")


def copies():
    for shape in ((10_000_000,), (1000, 10_000), (40_000, 250), (1_000_000, 10)):
        giver, taker = ash_lang.run(SMALL), ash_lang.run(SMALL)
        numbers = np.random.default_rng(1).random(shape)
        giver.kept = numbers
        require(np.array_equal(giver.give(), numbers) and np.array_equal(taker.last(numbers), numbers[-1]), "copy")
        for way, work in (("in", partial(taker.last, numbers)), ("out", giver.give)):
            ours, peer, ratio = in_turns(partial(seconds_of, work), partial(seconds_of, numbers.copy), 15)
            name = f"{' by '.join(map(str, shape))} doubles {way}:"
            print(f"{name:30} {ours * 1e3:6.1f} ms, numpy.copy {peer * 1e3:5.1f} ms, ratio {ratio:.2f} (target: 1.5)")


def compare_with_ashvm(name, arguments, setup, timed):
    outputs = set()

    def ours():
        seconds, printed = fresh_python(f"import ash_lang, numpy as np\n{setup}", timed)
        outputs.add(tuple(printed))
        return seconds

    def peer():
        began = time.perf_counter()
        outputs.add(tuple(subprocess.check_output([ASHVM, *arguments], text=True).splitlines()))
        return time.perf_counter() - began

    from_python, alone, ratio = in_turns(ours, peer, 7)
    require(len(outputs) == 1, name)
    print(f"  {name:20} {from_python:6.3f} s, ashvm {alone:6.3f} s, ratio {ratio:.2f}", flush=True)
    return ratio


def models():
    print("the examples, loaded from Python (target: 1.05 of ashvm's time)")
    ratios = []
    for name, size in MODELS.items():
        path = str(EXAMPLES / f"{name}.ash")
        ratios.append(compare_with_ashvm(name, [path, str(size)], "", f"ash_lang.load({path!r}, ['{size}'])"))
    print(f"  geometric mean {statistics.geometric_mean(ratios):.2f}, worst {max(ratios):.2f}")
    whole = SMOOTH + 'say format("{:.6f}", smooth(range(1000), 300000, 0.1));'
    call = f"print('%.6f' % ash_lang.run({SMOOTH!r}).smooth(np.arange(1000), 300000, 0.1))"
    compare_with_ashvm("a loop in a function", ["-e", whole], "", call)


def memory():
    script = ash_lang.run(SMALL)
    numbers = np.ones(100)

    def resident_mib():
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20

    def call(i):
        require(script.apply(lambda xs: xs[0] + i, numbers, f"call {i}")["value"] == 1 + i, "apply")

    def load(i):
        require(ash_lang.run(SMALL).price(i, 0, 0) == i, "price")

    for count, name, work in ((100_000, "calls", call), (1000, "loads", load)):
        sizes = []
        for i in range(count):
            work(i)
            if i + 1 in (count // 10, count):
                sizes.append(resident_mib())
        print(f"{count} {name}: {sizes[0]:.1f} MiB resident after a tenth, {sizes[1]:.1f} at the end (target: flat)")


PARTS = {part.__name__: part for part in (start, calls, copies, models, memory)}
if unknown := set(sys.argv[2:]) - set(PARTS):
    sys.exit(f"python: no part {unknown.pop()!r}; there are: {' '.join(PARTS)}")
for chosen in sys.argv[2:] or PARTS:
    PARTS[chosen]()
