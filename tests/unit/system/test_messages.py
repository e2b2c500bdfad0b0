"""The fast converters, against protobuf's own."""

import numpy as np
import pytest
from google.protobuf import json_format
from hypothesis import given
from hypothesis import strategies as st

from ownhand.errors import InkError, LimitError
from ownhand.ink import Ink, Stroke
from ownhand.v1 import ink_pb2, training_pb2
from ownhand.v1.synthesis_pb2 import WriteRequest
from ownhand_client import ApiError
from ownhand_client.contract import public_operations
from ownhand_client.inks import MAX_STROKES, from_message, to_message
from ownhand_gateway.json_messages import fill, plain


@st.composite
def strokes(draw):
    size = draw(st.integers(1, 40))

    def column(values):
        return st.lists(values, min_size=size, max_size=size)

    numbers = column(st.floats(-1e9, 1e9))
    labels = column(st.integers(-1, draw(st.sampled_from([63, 64, 8191, 19_999]))))
    optional = [draw(st.none() | values) for values in (numbers, column(st.floats(0, 1)))]
    return Stroke(draw(numbers), draw(numbers), *optional, draw(labels))


@given(st.lists(strokes(), max_size=4))
def test_ink_becomes_the_message_that_protobuf_would_build_and_comes_back(drawn):
    ink = Ink.from_strokes(drawn, "é" * 20_000)
    message = to_message(ink)
    assert message == ink_pb2.Ink(text=ink.text, strokes=[stroke._asdict() for stroke in drawn])
    back = from_message(message)
    for name in ("xy", "bounds", "t", "p", "char"):
        np.testing.assert_array_equal(getattr(back, name), getattr(ink, name))
    assert plain(message)["strokes"] == json_format.MessageToDict(message).get("strokes", [])


def test_a_bad_message_is_refused_as_a_bad_file_is():
    with pytest.raises(InkError, match="stroke 1: x has 2 values but y has 1"):
        from_message(ink_pb2.Ink(strokes=[{"x": [0, 1], "y": [0]}]))
    with pytest.raises(LimitError):
        from_message(ink_pb2.Ink.FromString(b"\x12\x00" * (MAX_STROKES + 1)))


@pytest.mark.parametrize(
    "message",
    [
        WriteRequest(text="hi", seed=2**64 - 1, controls={"borrow": False}, page={}, pen={"width": 0.5}),
        training_pb2.Job(state="STATE_FAILED", progress=0.3, create_time={"seconds": 9}, report={"counts": {"a": 2}}),
        training_pb2.ImportStyleVersionRequest(data=bytes(range(256))),
    ],
)
def test_json_is_protobufs_own_in_both_directions(message):
    assert json_format.ParseDict(plain(message), type(message)()) == message
    for form in (plain(message), json_format.MessageToDict(message)):
        filled = type(message)()
        fill(filled, form)
        assert filled == message


@pytest.mark.parametrize(
    ("value", "field"),
    [
        ({"sytle": "x"}, "sytle"),
        ({"seed": -1}, "seed"),
        ({"seed": 1.5}, "seed"),
        ({"seed": True}, "seed"),
        ({"text": 5}, "text"),
        ({"controls": {"slant": "steep"}}, "controls.slant"),
        ({"page": {"margins": [1, None]}}, "page.margins"),
        ({"page": {"margins": 5}}, "page.margins"),
        ({"pen": "blue"}, "pen"),
        ([], "body"),
    ],
)
def test_a_mistake_in_json_names_its_field(value, field):
    with pytest.raises(ApiError) as refusal:
        fill(WriteRequest(), value)
    assert refusal.value.field == field


def test_ink_json_may_have_keys_of_its_own_and_whole_numbers_as_floats():
    message = ink_pb2.Ink()
    fill(message, {"writer": 1, "strokes": [{"x": [1], "y": [2], "t": None, "char": [0.0], "tilt": [3]}]})
    assert message == ink_pb2.Ink(strokes=[{"x": [1], "y": [2], "char": [0]}])


@given(st.data())
def test_any_json_fills_any_request_or_is_refused(data):
    kind = data.draw(st.sampled_from([operation.request for operation in public_operations()]))
    names = st.sampled_from([*kind.DESCRIPTOR.fields_by_name, "strokes", "x", "consent", "grant_time", "\0"])
    leaves = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5)
    value = data.draw(st.recursive(leaves, lambda inner: st.lists(inner) | st.dictionaries(names, inner), max_leaves=8))
    message = kind()
    try:
        fill(message, value)
    except ApiError as error:
        assert error.field and str(error).startswith(error.field)
    else:
        assert kind.FromString(message.SerializeToString()).ByteSize() == message.ByteSize()
