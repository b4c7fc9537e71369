"""Reading a column of each type from a file, beside pandas; and the command's peak memory.

python benchmarks/reading.py [--rows N]

Our time runs to typed columns with their roles settled; the note gives a whole `fit` of one leaf.
"""

import argparse
import os
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from harness import SERVICE, report

import trees_service
from trees_service.protocol.validation import parse
from trees_service.table.contract.requests import FitRequest
from trees_service.table.ingest.preparing import read_dataset
from trees_service.table.ingest.reading.files import open_table
from trees_service.table.workers import Workers


def columns(rows):
    """Each type's cells, and how pandas converts them once read."""
    random = np.random.default_rng(0)
    amounts = pd.Series(random.lognormal(7, 1, rows).round(2))
    moments = pd.Series(pd.to_datetime(random.integers(10**9, 2 * 10**9, rows), unit="s"))
    numbers = pd.Series(random.integers(0, 10**9, rows)).astype(str)

    def without(pattern, instead=""):
        return lambda cells: cells.str.replace(pattern, instead, regex=True).astype(float)

    def dates(pattern):
        return moments.dt.strftime(pattern), lambda cells: pd.to_datetime(cells, format=pattern)

    yield "numbers", amounts, pd.to_numeric
    yield "whole numbers", numbers, pd.to_numeric
    yield "numbers and NA", amounts.astype(str).where(amounts > 500, "NA"), pd.to_numeric
    yield "decimal commas", amounts.astype(str).str.replace(".", ","), without(",", ".")
    yield "money", amounts.map("${:,}".format), without("[$,]")
    yield "units", amounts.astype(str) + " min", without(" min")
    yield "ISO timestamps", *dates("%Y-%m-%d %H:%M:%S")
    yield "days", *dates("%d/%m/%Y")
    yield "month names", *dates("%B %d, %Y %I:%M %p")
    yield "20 levels", "level " + (amounts % 20).astype(int).astype(str), pd.Categorical
    yield "100,000 levels", "shop " + numbers.str[-5:], pd.Categorical
    yield "ids", "c" + numbers, pd.Categorical
    yield "long notes", "😀 " + numbers + ", she said, and so on and so forth" * 7, pd.factorize


def read(path):
    with Workers(None) as workers:
        read_dataset(parse(FitRequest, {"table": open_table(path).table, "target": "y"}), workers)


def best_time(work):
    times = []
    for _ in range(2):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def peak_mb(path):
    """Linux only. The shell stands between, as a child starts with its parent's peak."""
    command = [
        *SERVICE,
        "fit",
        path,
        "--target",
        "y",
        "--model",
        "tree:maxDepth=0",
        "-o",
        os.devnull,
    ]
    script = '"$@" >/dev/null & while grep VmHWM /proc/$!/status; do sleep 0.01; done'
    lines = subprocess.run(["sh", "-c", script, "sh", *command], capture_output=True).stdout
    return int(lines.split()[-2]) / 1000


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--rows", type=int, default=1_000_000)
rows = parser.parse_args().rows
with TemporaryDirectory() as folder:
    path = Path(folder, "table.csv")
    for name, cells, convert in columns(rows):
        pd.DataFrame({"x": cells, "z": np.arange(rows) % 3, "y": np.arange(rows) % 2}).to_csv(
            path, index=False
        )
        theirs = best_time(lambda convert=convert: convert(pd.read_csv(path)["x"]))
        whole = best_time(lambda: trees_service.fit(path, "y", model="tree:maxDepth=0"))
        sizes = f"{path.stat().st_size / 1e6:.0f} MB, peak {peak_mb(path):.0f} MB"
        report(name, theirs, best_time(lambda: read(path)), f"fit {whole * 1e3:.0f} ms; {sizes}")
