"""What compiled code and threads must not cost: replies, the small models, or a place to write."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests.support import ROOT, run
from tests.table.samples import orchard
from trees_service import compare, dispatch, explain, fit, predict, stability, tune

KERNEL = """
from trees_service.table.draws import shuffled
print(shuffled(5, 0).tolist())
"""


def python(script, **environment):
    command, pipe = [sys.executable, "-c", script], subprocess.PIPE
    return subprocess.Popen(command, stdout=pipe, env=os.environ | environment, text=True)


@pytest.mark.parametrize("target", ["sold", "price", "colour"])
def test_no_reply_depends_on_the_threads(target):
    table = orchard(3000)
    for ask in (compare, stability, tune, fit):
        assert ask(table, target, threads=1) == ask(table, target, threads=4)


def test_a_large_plain_booster_and_its_predictions_do_not_either():
    x = np.random.default_rng(0).normal(size=(8, 30_000))
    table = {f"x{n}": column for n, column in enumerate(x)} | {"y": x[0] * x[5] > 0.2}
    one, many = (
        fit(table, "y", model={"kind": "boosting", "rounds": 50}, threads=n) for n in (1, 4)
    )
    assert one == many
    assert predict(one, table, threads=1) == predict(one, table, threads=4)


def test_several_python_threads_may_ask_at_once():
    tables = [orchard(400, seed) for seed in range(6)]
    with ThreadPoolExecutor(6) as pool:
        together = list(pool.map(lambda table: compare(table, "sold"), tables))
    assert together == [compare(table, "sold") for table in tables]


@pytest.mark.parametrize("target", ["sold", "price", "colour"])
def test_a_python_reply_is_plain_data_that_shares_nothing(target):
    def check(value, seen):
        assert type(value) in (dict, list, str, int, float, bool, type(None))
        if isinstance(value, dict | list):
            assert id(value) not in seen
            seen.add(id(value))
            for item in value.values() if isinstance(value, dict) else value:
                check(item, seen)

    table, seen = orchard(), set()
    replies = [ask(table, target) for ask in (compare, stability, tune, fit)]
    replies += [fit(table, target, model={"kind": "stack"}), predict(replies[-1], table)]
    replies += [fit(table, target, model="tree"), explain(replies[3], table)]
    replies = list(map(dict, replies))
    for reply in replies:
        check(reply, seen)
        assert json.loads(json.dumps(reply, allow_nan=False)) == reply


def test_the_small_models_never_import_numba():
    exam = ROOT / "examples" / "exam.csv"
    result = run(b"", "bagging", exam, "--target", "passed", PYTHONPROFILEIMPORTTIME="1")
    assert result.returncode == 0 and b"pyarrow" in result.stderr and b"numba" not in result.stderr


def test_kernels_compile_where_no_folder_is_writable():
    denied = """
import tempfile
def refuse(*_, **__):
    raise PermissionError
tempfile.TemporaryFile = refuse  # how Numba tries a folder; root may write to any
"""
    assert sorted(json.loads(python(denied + KERNEL).communicate()[0])) == [0, 1, 2, 3, 4]


def test_processes_may_fill_the_cache_at_once_and_a_damaged_one_is_mended(tmp_path):
    processes = [python(KERNEL, NUMBA_CACHE_DIR=str(tmp_path)) for _ in range(3)]
    (printed,) = {process.communicate()[0] for process in processes}
    files = list(tmp_path.rglob("*.nb?"))
    assert len(files) == 2
    for file in files:
        file.write_bytes(file.read_bytes()[:40])
    assert python(KERNEL, NUMBA_CACHE_DIR=str(tmp_path)).communicate()[0] == printed != ""
    assert all(file.stat().st_size > 40 for file in files)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_is_told_of_compiling_and_only_then(tmp_path):
    controller, terminal = os.openpty()
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    for _ in range(2):
        subprocess.run([sys.executable, "-c", KERNEL], stderr=terminal, env=environment, check=True)
    os.write(terminal, b"end\n")
    with open(controller, "rb") as screen:
        assert b"compiling the table engine" in screen.readline()
        assert screen.readline() == b"end\r\n"
    os.close(terminal)


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize("model", [{"kind": "boosting", "rounds": 2000}, {"trees": 2000}])
def test_ctrl_c_interrupts_a_long_fit_in_python(model):
    script = f"""
import signal, numpy as np, trees_service
signal.signal(signal.SIGINT, signal.default_int_handler)
columns = dict(zip("abcdefghy", np.random.default_rng(0).normal(size=(9, 100_000))))
request = dict(operation="fit", table=dict(columns=columns), target="y", progress=True)
request["model"] = {model} | dict(maxDepth=9)
try:
    trees_service.dispatch(request, lambda *done: print(*done, flush=True))
except KeyboardInterrupt:
    print("interrupted")
"""
    with python(script) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        *progress, last = process.communicate(timeout=60)[0].splitlines()
    assert last == "interrupted" and len(progress) < 50


def test_a_failing_progress_callback_ends_the_work():
    def stop(done, total):
        raise TimeoutError

    request = {"operation": "fit", "table": {"columns": orchard()}, "target": "sold"}
    with pytest.raises(TimeoutError):
        dispatch(request | {"progress": True}, stop)
