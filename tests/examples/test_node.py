"""The Node client, and the generator of its types."""

import json
import re
import subprocess

import pytest

from tests.examples.tools import npm_package, program
from tests.support import COMMAND, ROOT


def node(*arguments, cwd=ROOT):
    command = [program("node"), *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8", cwd=cwd, timeout=120)


@pytest.fixture
def generate(tmp_path):
    npm_package("schemas", "json-schema-to-typescript")
    return lambda *options: node(ROOT / "schemas/generate-types.mjs", *options, cwd=tmp_path)


def write_operation(folder, name, leaf_type):
    """A request whose `Box` is spelt the same for all operations, but holds its own `Leaf`."""

    def holding(key, shape):
        return {"type": "object", "properties": {key: shape}}

    pair = {"type": "array", "prefixItems": [{"type": leaf_type}] * 2, "minItems": 2, "maxItems": 2}
    definitions = {"Box": holding("leaf", {"$ref": "#/$defs/Leaf"}), "Leaf": holding("pair", pair)}
    request = holding("box", {"$ref": "#/$defs/Box"}) | {"$defs": definitions}
    (folder / f"{name}.request.json").write_text(json.dumps(request))
    (folder / f"{name}.reply.json").write_text(json.dumps(holding("ok", {"type": "boolean"})))


def test_the_client_against_the_real_process():
    result = node("--test-reporter=tap", "tests/examples/client.test.mjs", *COMMAND)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "\nok 1 " in result.stdout


def test_the_demo_prints_rules():
    result = node("examples/node/demo.mjs", *COMMAND)
    assert (result.returncode, result.stderr) == (0, "")
    assert ["hours" in line for line in result.stdout.splitlines()] == [True, True]


def test_the_client_type_checks_and_misuse_does_not():
    compiler = npm_package("examples/node", "typescript") / "bin/tsc"
    result = node(compiler, "--project", "tests/examples")
    assert result.returncode == 0, result.stdout


def test_a_new_operation_is_drift_until_the_types_are_generated(generate, tmp_path):
    write_operation(tmp_path, "first", "number")
    assert generate().returncode == 0
    write_operation(tmp_path, "second", "number")
    stale = generate("--check")
    assert stale.returncode == 1
    assert "run generate" in stale.stderr

    generate()
    assert generate("--check").returncode == 0
    types = (tmp_path / "types.d.ts").read_text()
    assert "second: {request: SecondRequest; reply: SecondReply}" in types
    assert types.count("interface Box ") == 1


def test_a_bounded_list_is_a_plain_array(generate, tmp_path):
    bounded = {"type": "array", "items": {"type": "number"}, "minItems": 1, "maxItems": 3}
    (tmp_path / "list.message.json").write_text(json.dumps(bounded))
    generate()
    types = (tmp_path / "types.d.ts").read_text()
    assert "type ListMessage = number[];" in types
    assert "Items" not in types


def test_different_shapes_of_one_name_get_different_types(generate, tmp_path):
    write_operation(tmp_path, "first", "number")
    write_operation(tmp_path, "second", "string")
    generate()
    types = " ".join((tmp_path / "types.d.ts").read_text().split())
    assert "interface SecondBox { leaf?: SecondLeaf; }" in types
    assert re.search(r"interface FirstLeaf {[^}]*pair\?: \[number, number\];", types)
    assert re.search(r"interface SecondLeaf {[^}]*pair\?: \[string, string\];", types)
