"""Times the models of a peer for gpu-check, as that times ours.

The arguments are CARD NAME=SIZE..., and the output is a line of JSON for each model. A model's time runs from
its parameters on the host to its answer on the host. The first run compiles, and is not timed.
"""

import json
import statistics
import sys
import time
import traceback
from collections.abc import Callable
from typing import Any

MOST_RUNS = 3
ENOUGH_SECONDS = 1.0


def card() -> int:
    return int(sys.argv[1])


def say(**fields: object) -> None:
    print(json.dumps(fields, separators=(",", ":"), allow_nan=False), flush=True)


def measure(model: Callable[[int], Any], size: int) -> dict[str, float]:
    answer = float(model(size))
    times: list[float] = []
    while len(times) < MOST_RUNS and sum(times) < ENOUGH_SECONDS:
        start = time.perf_counter()
        answer = float(model(size))  # which waits for the card
        times.append(time.perf_counter() - start)
    return {"seconds": statistics.median(times), "answer": answer}


def report(models: dict[str, Any], version: str, device: str, is_card: bool) -> None:
    say(event="device", version=version, name=device, card=is_card)
    failure = ""
    for name, size in (argument.split("=") for argument in sys.argv[2:]):
        try:
            say(event="model", name=name, **measure(models[name], int(size)))
        except Exception as error:  # the other models may still work
            traceback.print_exc()
            failure = f"{name}: {error!r}"
            say(event="model", name=name, failure=failure)
    sys.exit(failure or None)
