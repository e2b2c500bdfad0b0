import json
import logging
import subprocess
import sys
import time
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from grpc import StatusCode
from hypothesis import given
from hypothesis import strategies as st

from ownhand.errors import OwnhandError
from ownhand_client import ApiError, Client
from ownhand_client.contract import public_operations
from ownhand_gateway.routes import Route
from ownhand_services.runtime.budget import Budget
from ownhand_services.runtime.cache import Cache
from ownhand_services.runtime.names import page_of, parse_name
from ownhand_services.runtime.settings import Settings
from ownhand_services.runtime.telemetry import JsonFormatter

OPERATIONS = {operation.name: operation for operation in public_operations()}


@given(st.sets(st.from_regex(r"[a-z0-9]{1,3}", fullmatch=True)), st.integers(0, 7))
def test_pages_give_every_id_once(ids, size):
    request, seen = SimpleNamespace(page_size=size, page_token=""), []
    while True:
        page, request.page_token = page_of(sorted(ids), request)
        seen += page
        if not request.page_token:
            break
    assert seen == sorted(ids)


@pytest.mark.parametrize(
    "name", ["writers/../x", "writers/..", "writers/", "writers/a/b", "writers/a\n", "writers/É", ""]
)
def test_a_name_that_is_not_plain_is_refused(name):
    with pytest.raises(ApiError, match="parent: must be writers/ID"):
        parse_name(name, "writers/*", "parent")


def test_a_cache_keeps_to_its_size_and_drops_what_was_used_longest_ago():
    cache = Cache(10, 60, weigh=len, renew=True)
    for key in "abac":
        cache.get(key, lambda: "1234")
    cache.get("huge", lambda: "x" * 11)
    assert cache.weight == 8
    assert [cache.get(key, lambda: "") for key in "acb"] == ["1234", "1234", ""]


def test_a_cache_lets_go_of_what_is_old():
    cache = Cache(10, 0.01)
    cache.get("a", lambda: "old")
    time.sleep(0.02)
    assert cache.get("a", lambda: "new") == "new"


def test_what_is_forgotten_while_it_loads_is_not_kept():
    cache = Cache(10, 60)
    assert cache.get("a", lambda: cache.forget(lambda key, value: True) or "stale") == "stale"
    assert cache.get("a", lambda: "fresh") == "fresh"


def test_no_key_kind_of_call_or_backend_can_take_every_place():
    budget, write = Budget(Settings(max_calls=4)), OPERATIONS["Write"]
    with ExitStack() as held:
        for key, refused in (("a", 0), ("a", 0), ("a", 0), ("a", 1), ("b", 0), ("c", 1)):
            if not refused:
                held.enter_context(budget.place(write, key))
                continue
            with pytest.raises(ApiError) as refusal:
                held.enter_context(budget.place(write, key))
            assert refusal.value.code == StatusCode.RESOURCE_EXHAUSTED and refusal.value.retry_after > 0
        held.enter_context(budget.place(OPERATIONS["WriteBatch"], "a"))
        held.enter_context(budget.place(OPERATIONS["GetWriter"], "a"))
    with budget.place(write, "a"):
        pass


def test_an_exceptions_message_stays_out_of_the_log():
    try:
        raise KeyError("a private " + "sentence")
    except KeyError:
        record = logging.LogRecord("x", logging.ERROR, "", 0, "unexpected error", (), sys.exc_info())
    line = JsonFormatter("synthesis").format(record)
    assert "private" not in line and json.loads(line)["error"] == "KeyError" and json.loads(line)["stack"]


def test_a_bad_setting_is_named(monkeypatch):
    monkeypatch.setenv("OWNHAND_MAX_CALLS", "many")
    with pytest.raises(OwnhandError, match=r"^OWNHAND_MAX_CALLS: input should be a valid integer"):
        Settings.load()


def test_every_operation_has_a_route_of_its_own_whose_variables_are_its_fields():
    routes = [Route(operation) for operation in public_operations()]
    assert len({(route.verb, route.path) for route in routes}) == len(OPERATIONS) == len(routes)
    for route in routes:
        assert route.path.startswith("/v1/")
        assert set(route.pattern.groupindex) <= set(route.operation.method.input_type.fields_by_name)
    assert Route(OPERATIONS["CancelJob"]).path == "/v1/writers/{writer}/jobs/{job}:cancel"


def test_the_client_the_gateway_and_the_training_api_do_without_numba():
    modules = "ownhand_client, ownhand_gateway.main, ownhand_services.training.service"
    code = f"import sys, {modules}; print(sorted({{'numba', 'sklearn', 'scipy'}} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


@pytest.mark.parametrize(("address", "key", "cause"), [("http://127.0.0.1:1", "k", "gRPC"), ("127.0.0.1:1", "", "key")])
def test_a_client_says_what_is_wrong_with_its_address_or_key(address, key, cause):
    with pytest.raises(OwnhandError, match=cause):
        Client(address, key)
