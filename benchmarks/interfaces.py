"""Table work through each interface, its growth with rows, and the lessons (Linux).

python benchmarks/interfaces.py [FOLDER]; FOLDER holds the lessons' bagging.py and stacking.py.
"""

import contextlib
import io
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from generated import table
from harness import SERVICE, report, warm_service

import trees_service

ROOT = Path(__file__).parent.parent
APPLYING = ("predict", "evaluate", "explain")
# Reports the peak memory of the command that follows it, and not that of this large process.
MEASURED = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000)
"""


def timed(work):
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def command(*arguments):
    """Seconds, and peak resident megabytes."""
    return timed(
        lambda: float(
            subprocess.check_output([sys.executable, "-c", MEASURED, *SERVICE, *arguments])
        )
    )


def lessons(folder):
    print("Each lesson's script, once compiled, against our warm process")
    service, text = warm_service(), (ROOT / "fixtures" / "subscribers.csv").read_text()
    for script, names in (("bagging", ["stability", "tune"]), ("stacking", ["compare"])):
        code = compile(Path(folder, f"{script}.py").read_text(), script, "exec")
        with contextlib.redirect_stdout(io.StringIO()):
            theirs = min(timed(lambda code=code: exec(code, {}))[0] for _ in range(3))
        requests = [
            json.loads((ROOT / "examples" / "lessons" / f"{n}.json").read_bytes()) for n in names
        ]
        ours = sum(
            service.seconds([request | {"table": {"csv": text}}] * 7) for request in requests
        )
        report(script, theirs, ours)


def interfaces():
    print(
        "\nDefault settings on 5,000 mixed rows, in seconds: warm pipe, warm Python, command line"
    )
    text, service = table(5000, 11, True), warm_service()
    Path("table.csv").write_text(text)
    model = trees_service.fit({"csv": text}, "y")["model"]
    service.ask({"operation": "predict", "table": {"csv": text}, "model": model})
    for name in ("compare", "stability", "tune", "fit", *APPLYING):
        request = {"operation": name, "table": {"csv": text}}
        request |= {"model": model} if name in APPLYING else {"target": "y"}
        flags = ["model.json", "table.csv"] if name in APPLYING else ["table.csv", "--target", "y"]
        flags += ["-o", "model.json"] if name == "fit" else []
        in_python = min(timed(lambda r=request: trees_service.dispatch(r))[0] for _ in range(3))
        times = service.seconds([request] * 3), in_python, command(name, *flags)[0]
        print(f"{name:<12}", *(f"{seconds:8.3f}" for seconds in times))


def growth():
    print("\nThe command line on 20 mixed columns, at default settings; the forest predicts")
    for rows in (10_000, 100_000, 1_000_000):
        Path("table.csv").write_text(table(rows, 19, True))
        boosted = ["fit", "--model", "boosting", "-o", "boosted.json"]
        forest = ["fit", "--model", "forest", "-o", "model.json"]
        for name, *flags in (["compare"], ["tree"], forest, boosted):
            seconds, size = command(name, "table.csv", "--target", "y", *flags)
            name = flags[1] if name == "fit" else name
            print(f"{name:<8}{rows:>10,} rows{seconds:>8.1f} s{size:>7.0f} MB")
        for name in ("predict", "explain"):
            seconds, size = command(name, "model.json", "table.csv")
            print(f"{name:<8}{rows:>10,} rows{seconds:>8.1f} s{size:>7.0f} MB")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        lessons(sys.argv[1])
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        interfaces()
        growth()
