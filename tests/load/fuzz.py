"""Fuzz targets for the project's parsers. Each may refuse its input, but may not crash.

With atheris installed: python -m tests.load.fuzz framing|table|model -max_total_time=600
"""

import io
import json
import sys
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path

FIXTURES = Path(__file__).parents[2] / "fixtures"
STORED = [json.loads(path.read_bytes()) for path in sorted((FIXTURES / "models").rglob("*.json"))]
_STUMP = {"kind": "tree", "maxDepth": 2}


def framing(data):
    from trees_service.transport import framing, loop

    def alarm(traceback):
        raise AssertionError(traceback)

    for read in (framing.read_auto, framing.read_lines, framing.read_native):
        sink = io.BytesIO()
        served = loop.Loop(lambda _, reply, to=sink: framing.write_native(to, reply), len, alarm)
        served.run(read(io.BytesIO(data)))


def table(data):
    from trees_service import ServiceError, fit, predict

    source = {"csv": data.decode(errors="replace")}
    try:
        model = fit(source, "y", model=_STUMP)
    except ServiceError:
        return
    assert str(model)
    # Whatever could be learned from can be predicted, but for a stray in a row with no target.
    with suppress(ServiceError):
        assert len(predict(model, source)["predictions"]) >= model["data"]["rows"]["train"]


def model(data):
    from trees_service import ServiceError, explain, predict
    from trees_service.protocol import codec

    with suppress(ServiceError):
        reply = predict(codec.decode(data), STORED[0]["table"])
        assert None not in reply["predictions"] + (reply["probabilities"] or [])
        assert str(explain(codec.decode(data), STORED[0]["table"], rows=[0], effects=2))


_REQUESTS = [
    b'{"operation":"bagging","seed":1,"count":2,"explain":true,"probes":[[1,2]],"requestId":"a"}',
    b'{"operation":"grade","question":{},"answer":{"tree":{"feature":0,"threshold":2.5,"gain":1,'
    b'"left":{"value":0},"right":{"value":1,"impurity":0}}}}',
    b'{"alpha":0.1,"ties":"exact","pruningPath":true,"surface":{"features":[0],"at":[1,2]}}',
    b'{"operation":"boosting","rate":1,"stages":2,"rows":[{"id":"a","x":[1],"y":2}],\n"options":'
    b'{"task":"regression","criterion":"sse","dimensions":1,"maxDepth":1,"minLeaf":1,"mtry":0,'
    b'"seed":7}}',
]
SEEDS = {
    framing: [*_REQUESTS, *(len(r).to_bytes(4, sys.byteorder) + r for r in _REQUESTS)],
    table: [
        b'a,b,y\n1.5,red,0\n2,"bl,ue",1\nNA,,1\n',
        b"Title;;\r\n\r\nd;n;y\r\n31.01.2024;1.234,5;1\r\n01.02.24 6:30 pm;(12%);2,5\r\n;$3;3\r\n",
        b'"x","y"\n"1",12 min,0731\n"2", "3-" ,"a\nb"\n\n"3",1e3,NA,\n',
        b"sep=\t\nid\td\ty\n1\t2 Jan 2024\tyes\n2\t1/2/2024\tNo\n3\t2024-01-01T06:00+01:00\tno\n",
    ],
    model: [json.dumps(stored["model"]).encode() for stored in STORED],
}

if __name__ == "__main__":
    import atheris

    warnings.simplefilter("error")
    target = globals()[sys.argv.pop(1)]
    compiled = [  # Numba cannot read instrumented bytecode
        ".".join(path.relative_to(FIXTURES.parent).with_suffix("").parts)
        for path in (FIXTURES.parent / "trees_service").rglob("*.py")
        if "compiled import" in path.read_text("utf-8")
    ]
    with atheris.instrument_imports(include=["trees_service"], exclude=compiled):
        for seed in SEEDS[target]:
            target(seed)  # operations import their modules on first use
    corpus = Path(tempfile.mkdtemp())
    for number, seed in enumerate(SEEDS[target]):
        (corpus / str(number)).write_bytes(seed)
    atheris.Setup([*sys.argv, "-timeout=10", str(corpus)], target)
    atheris.Fuzz()
