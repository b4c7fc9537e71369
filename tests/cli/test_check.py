"""`check` on whole replies. The programs under test are the service itself, altered."""

import json
from random import Random

import pytest

from tests.cli.stand_ins import StandIn
from tests.support import answer
from trees_service.checking.cases import cases
from trees_service.checking.check import check
from trees_service.checking.judging import ReplyJudge
from trees_service.checking.programs import Run
from trees_service.exact import operations
from trees_service.exact.engine.choice import ChoiceRule
from trees_service.protocol import codec, lcg
from trees_service.protocol.call import Call


def checked(reply, *only, tolerance=1e-9, exact=False):
    return check(StandIn(reply), ReplyJudge(tolerance, exact), only)


def service(request):
    reply = answer(request)
    return {"error": reply["error"]} if "error" in reply else reply


def choosing(pick):
    """The service, where `pick(gains)` gives the place of each node's split, and if it is made."""

    class Rule(ChoiceRule):
        def choose(self, node, search):
            if search.gains:
                place, search.improves = pick(search.gains)
                search.best = [place]

    def reply(request):
        if "error" in (own := service(request)):
            return own
        call = Call({key: request[key] for key in request if key != "operation"})
        call.choice_rule = Rule
        return codec.plain_copy(getattr(operations, request.get("operation", "tree"))(call))

    return reply


def last_best(gains):
    return len(gains) - 1 - gains[::-1].index(max(gains)), max(gains) > 0


def rounded_otherwise(gains):
    """Rounding may favour any of the tied splits, and make a zero gain positive."""
    chance = Random(len(gains))
    gains = [gain + chance.uniform(-1e-14, 1e-14) for gain in gains]
    return gains.index(max(gains)), max(gains) > 0


def second_best(gains):
    """Every figure of such a tree is right, so only the choice itself shows the bug."""
    lesser = [gain for gain in gains if 1e-6 < gain < max(gains) - 1e-6]
    return gains.index(max(lesser or gains)), max(gains) > 0


def rewriting(change, reply=service):
    """The service, with `change(part, request)` merged into each object of its replies."""

    def rewritten(value, request):
        if isinstance(value, list):
            return [rewritten(one, request) for one in value]
        if not isinstance(value, dict):
            return value
        own = {key: rewritten(one, request) for key, one in value.items()}
        return own | (change(own, request) or {})

    return lambda request: rewritten(reply(request), request)


def last_digits(part, _):
    return {key: part[key] * (1 + 1e-13) for key in ("risk", "impurity", "gain") if part.get(key)}


def misreading(key, wrong):
    """The service, where `wrong(value)` is used in place of a key's or an option's value."""

    def changed(holder):
        return holder | {key: wrong(holder[key])} if key in holder else holder

    def reply(request):
        if isinstance(request.get("options"), dict):
            request = request | {"options": changed(request["options"])}
        return service(changed(request))

    return reply


def replacing(wrong):
    return lambda value: wrong.get(value, value) if type(value) is int else value


def own_wording(request):
    reply = service(request)
    return {"error": "No."} if "error" in reply else reply


def test_the_service_passes_exactly():
    outcome = checked(service, exact=True)
    assert outcome["agreed"] == outcome["cases"] > 250
    assert (outcome["failure"], outcome["byTieBreak"], outcome["notRun"]) == (None, 0, 0)
    assert list(outcome["operations"]) == ["tree", "bootstrap", "bagging", "boosting", "unknown"]


def test_the_reference_passes(reference):
    def script(request):
        try:
            return reference(request)
        except OverflowError as error:
            return {"error": str(error)}

    assert checked(script)["failure"] is None


@pytest.mark.parametrize("pick", [last_best, rounded_otherwise])
def test_another_tie_break_passes_and_is_counted(pick):
    outcome = checked(rewriting(last_digits, choosing(pick)))
    assert outcome["failure"] is None
    assert 20 < outcome["byTieBreak"] < outcome["agreed"] == outcome["cases"]


def test_exact_fails_another_tie_break():
    assert checked(choosing(last_best), "tree", exact=True)["failure"]


def test_the_wording_of_an_error_counts_only_with_exact():
    assert checked(own_wording, "bootstrap")["failure"] is None
    failure = checked(own_wording, "bootstrap", exact=True)["failure"]
    assert (failure["path"], failure["got"]) == ("/error", "No.")


@pytest.mark.parametrize("operation", ["tree", "bagging", "boosting"])
def test_a_split_that_is_not_a_best_one_is_not_followed(operation):
    assert checked(choosing(second_best), operation)["failure"]["kind"] == "difference"


def test_an_integer_has_no_tolerance():
    """The floats' tolerance would let a large state of the generator be off by one."""

    def off_by_one(part, _):
        return {key: n + 1 for key, n in part.items() if type(n) is int and n > 2e9}

    failure = checked(rewriting(off_by_one), "bootstrap")["failure"]
    assert failure["got"] == failure["expected"] + 1


def tied_leaf_is_one(part, _):
    return "counts" in part and part.get("probability") == 0.5 and {"value": 1}


def in_nats(part, request):
    is_entropy = part.get("impurity") and request.get("options", {}).get("criterion") == "entropy"
    return is_entropy and {"impurity": part["impurity"] * 0.693}


def tied_vote_is_one(part, _):
    votes = part.get("values")
    return votes and set(votes) == {0, 1} and 2 * sum(votes) == len(votes) and {"value": 1}


def whole_loss(part, _):
    loss = part.get("loss")
    return (
        isinstance(loss, dict) and loss["value"] and {"loss": loss | {"value": 2 * loss["value"]}}
    )


def just_above(probe):
    return [x + 1e-9 if type(x) is float else x for x in probe] if type(probe) is list else probe


def signed_generator(request):
    with pytest.MonkeyPatch.context() as patch:
        step = lcg.step
        patch.setattr(lcg, "step", lambda state: step(state) % 2**31)
        return service(request)


BUGS = {
    "ties go right": ("tree", misreading("probe", just_above)),
    "a tied leaf is 1": ("tree", rewriting(tied_leaf_is_one)),
    "entropy in nats": ("tree", rewriting(in_nats)),
    "the worst split": ("tree", choosing(lambda gains: (gains.index(min(gains)), min(gains) > 0))),
    "the last gap is missed": (
        "tree",
        rewriting(lambda part, _: "candidates" in part and {"candidates": part["candidates"][:-1]}),
    ),
    "minLeaf is ignored": ("tree", misreading("minLeaf", replacing({2: 1, 3: 1}))),
    "depth stops at 4": ("tree", misreading("maxDepth", replacing({5: 4}))),
    "mtry is ignored": ("tree", misreading("mtry", replacing({1: 0}))),
    "a signed generator": ("tree", signed_generator),
    "a tied vote is 1": ("bagging", rewriting(tied_vote_is_one)),
    "the loss is not halved": ("boosting", rewriting(whole_loss)),
    "alpha is doubled": (
        "tree",
        misreading("alpha", lambda a: 2 * a if isinstance(a, float) and 0 < a < 5 else a),
    ),
    "true is an integer": ("tree", misreading("maxDepth", lambda n: 1 if n is True else n)),
    "one tree too many is allowed": ("bagging", misreading("count", replacing({7: 6}))),
}


@pytest.mark.parametrize("bug", BUGS)
def test_a_planted_bug_is_found_in_a_small_request(bug):
    operation, program = BUGS[bug]
    outcome = checked(program, operation)
    failure = outcome["failure"]
    assert failure["kind"] == "difference"
    assert failure["expected"] != failure["got"]
    assert len(failure["request"].get("rows", [])) <= 8
    assert 0 < outcome["agreed"] < outcome["cases"]


def test_each_operation_has_its_own_count_and_failure():
    outcome = checked(misreading("seed", replacing({5: 6})), "bootstrap", "bagging", "boosting")
    bootstrap, bagging, boosting = tallies = outcome["operations"].values()
    assert outcome["agreed"] == sum(one["agreed"] for one in tallies)
    assert (boosting["agreed"], boosting["failure"]) == (boosting["cases"], None)
    assert bagging["failure"]["request"]["operation"] == "bagging"
    assert outcome["failure"] in (bootstrap["failure"], bagging["failure"])


def test_a_wrong_exit_status_fails():
    outcome = checked(lambda request: Run(0, json.dumps(service(request)).encode()), "bootstrap")
    assert (outcome["failure"]["kind"], outcome["failure"]["expected"]) == ("status", 2)


@pytest.mark.parametrize(
    ("run", "tried"), [(Run(None, b""), 3), (Run(1, b"", seconds=5), 6), (Run(1, b""), None)]
)
def test_a_program_that_never_replies_is_given_up_only_if_that_is_slow(run, tried):
    outcome = checked(lambda _: run, "tree")
    assert outcome["agreed"] == 0
    assert outcome["cases"] - outcome["notRun"] == (tried or outcome["cases"])


def test_a_few_hangs_do_not_stop_the_rest():
    def hangs_without_rows(request):
        return Run(None, b"") if request.get("rows") == [] else service(request)

    outcome = checked(hangs_without_rows, "tree")
    assert (outcome["failure"]["kind"], outcome["notRun"]) == ("hang", 0)


def test_the_requests_reach_the_errors():
    assert len({answer(request).get("error") for request in cases(to_the_bit=True)}) > 28
