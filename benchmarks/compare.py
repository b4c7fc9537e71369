"""Default `compare` as a whole process, beside a script that does the same fits.

python benchmarks/compare.py
"""

import json
import subprocess
import sys
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import generated
from harness import SERVICE, report, whole_process

PEER = [sys.executable, str(Path(__file__).with_name("compare_peer.py"))]

with TemporaryDirectory() as folder:
    path = Path(folder, "table.csv")
    for rows, mixed, classes in product((1000, 30_000), (False, True), (2, 0)):
        path.write_text(generated.table(rows, 20, mixed, classes, seed=11))
        ours = [*SERVICE, "compare", str(path), "--target", "y"]
        reply = json.loads(subprocess.run([*ours, "--json"], capture_output=True).stdout)
        theirs = [*PEER, str(path), json.dumps(reply["settings"])]
        shape = f"{rows:,} × 20, {'mixed' if mixed else 'numeric'}"
        label = f"{shape}, {'two classes' if classes else 'regression'}"
        report(label, *whole_process([theirs, ours], repeats=3 if rows == 1000 else 1))
