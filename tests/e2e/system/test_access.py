"""Every operation in the protos, by gRPC and by HTTP, so that a new one is covered without being named."""

import re

import grpc
import pytest
from grpc import StatusCode

from ownhand.v1 import training_pb2 as pb
from ownhand.v1.route_pb2 import SCOPE_KIOSK, Scope
from ownhand_client.contract import public_operations, scope_name
from ownhand_gateway.json_messages import plain
from ownhand_gateway.routes import Route
from tests.e2e.system.helpers import refusal

EVERY = pytest.mark.parametrize("operation", public_operations(), ids=lambda operation: operation.name)
STATUSES = {"UNAUTHENTICATED": 401, "PERMISSION_DENIED": 403, "NOT_FOUND": 404, "INVALID_ARGUMENT": 400}


def names_a_resource(operation):
    return "{" in operation.http or "style" in operation.method.input_type.fields_by_name


NAMING = pytest.mark.parametrize("operation", [*filter(names_a_resource, public_operations())], ids=lambda op: op.name)


@pytest.fixture(scope="module")
def owned(system, words, style):
    """One of everything, as ids by collection, in a tenant of its own."""
    owner = system.client(system.new_key("admin", tenant="owner"))
    writer = owner.create_writer("agreed", "ada").name
    sample = owner.add_samples(writer, words)[0]
    job = owner.train(writer)
    ids = {"writers": "ada", "samples": sample.split("/")[-1], "jobs": job.name.split("/")[-1], "styles": "1"}
    before = system.store.list("hands/owner")
    yield ids
    assert system.store.list("hands/owner") == before and owner.write("still here", style=writer).file.data


@pytest.fixture(scope="module")
def attempt(system):
    """Makes one call both ways, and gives the one status that both ended in."""
    http = system.http("")

    def make(operation, key, ids=None):
        request, route = operation.request(), Route(operation)
        fields, path = operation.method.input_type.fields_by_name, operation.http.split(" ")[1]
        ids = ids or {"writers": "ada"}
        if variable := re.search(r"\{(\w+)=(.*?)\}", path):
            name = re.sub(r"(\w+)/\*", lambda part: f"{part[1]}/{ids.get(part[1], ids['writers'])}", variable[2])
            setattr(request, variable[1], name)
            path = path.replace(variable[0], name.replace("../", "..%2F"))
        if "style" in fields:
            request.style = f"writers/{ids['writers']}"
        headers = {"authorization": f"Bearer {key}"} if key else {}
        data = request.SerializeToString()
        method = getattr(channel, operation.kind)(operation.path)
        code = refusal(method, iter([data]) if operation.streams_in else data, metadata=list(headers.items())).code
        response = http.request(route.verb, path, headers=headers, json=plain(request) if route.has_body else None)
        # A slash in an id leaves HTTP with no route at all.
        assert response.status_code == (404 if "%2F" in path else STATUSES[code.name])
        assert set(response.json()) == {"error"}
        return code

    with grpc.insecure_channel(system.grpc_address, [("grpc.enable_http_proxy", 0)]) as channel:
        yield make


@EVERY
def test_no_key_a_wrong_key_and_a_revoked_key_get_nothing(system, attempt, owned, operation):
    revoked = system.new_key("admin", tenant="owner")
    system.keys.revoke(system.keys.add(revoked, "owner", []).id)
    for key in ("", "oh_" + "0" * 48, revoked):
        assert attempt(operation, key, owned) == StatusCode.UNAUTHENTICATED


@EVERY
def test_every_scope_but_the_right_ones_gets_nothing(system, attempt, owned, operation):
    others = [scope_name(scope) for scope in Scope.values() if scope and scope not in operation.scopes]
    assert attempt(operation, system.new_key(*others, tenant="owner"), owned) == StatusCode.PERMISSION_DENIED


@NAMING
def test_to_another_tenant_or_an_idle_kiosk_a_writer_does_not_exist(system, attempt, owned, operation):
    assert attempt(operation, system.new_key("admin", tenant="stranger"), owned) == StatusCode.NOT_FOUND
    if SCOPE_KIOSK in operation.scopes:
        assert attempt(operation, system.new_key("kiosk", tenant="owner"), owned) == StatusCode.NOT_FOUND


@NAMING
def test_an_id_that_climbs_reaches_no_path(system, attempt, owned, operation):
    key = system.new_key("admin", tenant="stranger")
    assert attempt(operation, key, owned | {"writers": "../owner/ada"}) == StatusCode.INVALID_ARGUMENT


def test_tenants_may_use_the_same_id_and_list_only_their_own(system, owned):
    other = system.client(system.new_key("enrol", tenant="other"))
    assert list(other.writers()) == []
    other.create_writer("agreed", "ada")
    assert [(writer.name, writer.style) for writer in other.writers()] == [("writers/ada", "")]
    assert not other.training.ListSamples(pb.ListSamplesRequest(parent="writers/ada")).samples
    assert refusal(other.create_writer, "agreed", "../x").field == "writer_id"
    other.delete_writer("writers/ada")


def test_a_caller_cannot_name_its_own_tenant(system, owned):
    stranger = system.client(system.new_key("admin", tenant="stranger"))
    request, claim = pb.GetWriterRequest(name="writers/ada"), [("ownhand-caller", "owner x 1")]
    assert refusal(stranger.training.GetWriter, request, metadata=claim).code == StatusCode.NOT_FOUND


def test_a_style_is_never_a_file(client, style, tmp_path):
    (tmp_path / "x.style").write_bytes(style.to_bytes())
    for name in (str(tmp_path / "x.style"), "../x", "..", "names.txt"):
        assert refusal(client.write, "a", style=name).field == "style"


def test_a_service_refuses_a_caller_without_the_internal_key(system, owned):
    with grpc.insecure_channel(f"unix:{system.supervisor.sockets}/training") as channel:
        call = channel.unary_unary("/ownhand.v1.TrainingService/ListWriters")
        for key in ([], [("ownhand-internal-key", "")], [("ownhand-internal-key", system.key)]):
            assert (
                refusal(call, b"", metadata=[("ownhand-caller", "owner x 1"), *key]).code == StatusCode.UNAUTHENTICATED
            )
