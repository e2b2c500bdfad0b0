import base64
import io
import zipfile

import grpc
import pytest

from ownhand.v1.merge_pb2 import MergeRequest
from ownhand.v1.merge_pb2_grpc import MergeServiceStub

TABLE = "\ufeffName;Town\r\nAda;London\r\n\r\nBen;Paris\r\n".encode()


def merged(system, **fields):
    request = MergeRequest(**{"template": "Dear {name}", "table": TABLE, "seed": 4, **fields})
    parts = list(system.client().stub(MergeServiceStub).Merge(request))
    return b"".join(part.data for part in parts), parts[-1]


def test_a_format_without_pages_gives_an_archive_of_what_a_batch_writes(system):
    data, last = merged(system, format="svg")
    archive = zipfile.ZipFile(io.BytesIO(data))
    batch = system.client().write_many(["Dear Ada", "Dear Ben"], seed=4)
    assert (last.file_name, last.done, last.notes) == ("notes.zip", 2, 2)
    assert archive.namelist() == ["note-1.svg", "note-2.svg"]
    assert [archive.read(name) for name in archive.namelist()] == [note.file.data for note in batch]


def test_the_default_is_one_pdf(system):
    data, last = merged(system)
    assert last.file_name == "notes.pdf" and data.startswith(b"%PDF") and data.rstrip().endswith(b"%%EOF")


def test_a_preview_counts_the_notes(system):
    request = {"template": "To {town}", "table": base64.b64encode(TABLE).decode()}
    assert system.http().post("/v1/merge:preview", json=request).json() == {"notes": 2, "first": "To London"}


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"template": "{street}"}, "no column 'street'"),
        ({"table": b"name\n\xff"}, "not UTF-8"),
        ({"table": b"name\n" + b"Ada\n" * 10_001}, "10,000 notes"),
        ({"format": "ink"}, "format"),
    ],
)
def test_a_merge_that_cannot_be_done_says_why(system, fields, reason):
    with pytest.raises(grpc.RpcError) as refused:
        merged(system, **fields)
    assert refused.value.code() == grpc.StatusCode.INVALID_ARGUMENT and reason in refused.value.details()
