"""EnrolmentService, through the gateway."""

import base64
import uuid

import grpc
import pytest

from ownhand.formats import encode, inkjson
from ownhand.layout import compose
from ownhand.synthesis import write
from ownhand.v1 import enrolment_pb2 as pb
from ownhand.v1.enrolment_pb2_grpc import EnrolmentServiceStub
from ownhand.v1.ink_pb2 import Stroke
from ownhand_client.inks import to_message
from tests.support.kiosks import begin_enrolment as begin
from tests.support.kiosks import line_request


@pytest.fixture
def kiosk_key(system):
    return system.new_key("kiosk")


@pytest.fixture
def kiosk(system, kiosk_key):
    return system.http(kiosk_key)


def finish(http, enrolment, request):
    return http.post(f"/v1/{enrolment['name']}:finishLine", json=request).raise_for_status().json()


def samples_of(system, enrolment):
    return system.http().get(f"/v1/{enrolment['writer']}/samples").raise_for_status().json()["samples"]


def test_a_line_is_segmented_kept_once_and_counted(system, kiosk):
    enrolment = begin(kiosk)
    prompt = enrolment["prompts"][0]
    request = line_request(prompt)
    line, again = finish(kiosk, enrolment, request), finish(kiosk, enrolment, request)
    assert line == again and line["problem"] == ""
    labelled = {index for stroke in line["ink"]["strokes"] for index in stroke["char"]} - {-1}
    assert labelled == {index for index, character in enumerate(prompt) if character != " "}
    assert [sample["name"] for sample in samples_of(system, enrolment)] == [line["sample"]]
    after = line["enrolment"]
    assert prompt not in after["prompts"] and after["words"] == len(prompt.split())
    assert {each["character"] for each in after["coverage"] if each["count"]} <= set(prompt)

    kiosk.delete(f"/v1/{line['sample']}").raise_for_status()
    assert kiosk.get(f"/v1/{enrolment['name']}").json() == enrolment


@pytest.mark.parametrize("written", ["something else entirely", "Xa", "."])
def test_a_line_that_does_not_say_its_prompt_is_offered_again(system, kiosk, written):
    enrolment = begin(kiosk)
    line = finish(kiosk, enrolment, line_request(enrolment["prompts"][0], written))
    assert line["problem"] and not line["sample"]
    assert line["enrolment"]["prompts"] == enrolment["prompts"] and samples_of(system, enrolment) == []


def test_a_line_that_lacks_a_word_is_queried_once(system, kiosk):
    enrolment, prompt = begin(kiosk), "Quick foxes jump over the wall."
    request = line_request(prompt, "Quick foxes jump over xyz wall.")
    for _ in range(2):
        assert finish(kiosk, enrolment, request)["problem"] == "“the” is missing or hard to make out"
    assert finish(kiosk, enrolment, {**request, "request_id": "another"})["sample"]


def test_a_line_that_goes_on_in_a_second_row_is_kept_as_one(kiosk):
    prompt = "We hope to see you in June."
    request, rest = line_request(prompt, "We hope to see"), line_request("you in June.")["ink"]["strokes"]
    request["ink"]["strokes"] += [{**stroke, "y": [y + 15 for y in stroke["y"]]} for stroke in rest]
    strokes = finish(kiosk, begin(kiosk), request)["ink"]["strokes"]
    assert len(strokes) == len(request["ink"]["strokes"]) and max(max(stroke["y"]) for stroke in strokes) < 90


def test_an_enrolment_needs_consent(kiosk):
    answer = kiosk.post("/v1/enrolments", json={"display_name": "Ada"})
    assert answer.status_code == 400 and "consent" in answer.json()["error"]["message"]


def test_an_enrolment_is_resumed_at_another_kiosk_by_its_code_however_it_is_typed(system, kiosk):
    enrolment = begin(kiosk)
    so_far = finish(kiosk, enrolment, line_request(enrolment["prompts"][0]))["enrolment"]
    other, foreign = system.http(system.new_key("kiosk")), system.http(system.new_key("kiosk", tenant="other"))
    typed = {"resume_code": " " + enrolment["resume_code"].lower().replace("-", " ").replace("0", "o")}
    assert foreign.post("/v1/enrolments:resume", json=typed).status_code == 404
    assert other.post("/v1/enrolments:resume", json={"resume_code": "0000-0000-0000"}).status_code == 404
    assert other.post("/v1/enrolments:resume", json=typed).json() == so_far
    assert kiosk.get(f"/v1/{enrolment['name']}").status_code == 404


@pytest.mark.parametrize("how", ["ended", "followed by another", "another kiosk's"])
def test_a_kiosks_key_reads_no_other_writer(system, kiosk, how):
    owner = system.http(system.new_key("kiosk")) if how == "another kiosk's" else kiosk
    request_id = str(uuid.uuid4())
    enrolment = begin(owner, request_id=request_id)
    name, writer = enrolment["name"], enrolment["writer"]
    sample = finish(owner, enrolment, line_request(enrolment["prompts"][0]))["sample"]
    if how == "ended":
        kiosk.post(f"/v1/{name}:end", json={}).raise_for_status()
    else:
        begin(kiosk)

    answers = [
        *(kiosk.get(f"/v1/{path}") for path in (name, writer, f"{writer}/samples", sample)),
        kiosk.get(f"/v1/{writer}/styles/1/letterForms"),
        kiosk.post(f"/v1/{writer}/jobs", json={}),
        kiosk.post("/v1/write", json={"text": "hello", "style": writer}),
        kiosk.post(f"/v1/{name}:finishLine", json={**line_request("hello"), "ticket": "guess"}),
        kiosk.delete(f"/v1/{writer}"),
    ]
    assert [answer.status_code for answer in answers] == [404] * len(answers)
    assert kiosk.get("/v1/writers").status_code == 403
    if owner is kiosk:
        again = {"consent": {"statement": "I agree."}, "request_id": request_id}
        assert kiosk.post("/v1/enrolments", json=again).status_code == 409


def test_a_late_line_is_kept_and_its_sender_learns_nothing(system, kiosk):
    enrolment = begin(kiosk)
    begin(kiosk)
    prompt = enrolment["prompts"][0]
    line = finish(kiosk, enrolment, {**line_request(prompt), "ticket": enrolment["ticket"]})
    assert {name: value for name, value in line.items() if value} == {"text": prompt}
    assert len(samples_of(system, enrolment)) == 1
    assert kiosk.get(f"/v1/{enrolment['name']}").status_code == 404


def sheet_messages(enrolment, text, strokes, together=1):
    """The last has the line's end, and what is left over of the strokes."""
    address = {"enrolment": enrolment["name"], "ticket": enrolment["ticket"], "sheet": "a"}
    numbered = list(enumerate(strokes, 1))
    groups = [dict(numbered[at : at + together]) for at in range(0, len(strokes) + 1, together)]
    messages = [pb.StreamStrokesRequest(number=max(group), strokes=group, **address) for group in groups[:-1]]
    end = pb.LineEnd(text=text, strokes=range(1, len(strokes) + 1))
    return [*messages, pb.StreamStrokesRequest(number=len(strokes) + 1, strokes=groups[-1], line_end=end, **address)]


def test_strokes_that_are_sent_again_from_any_point_take_effect_once(system, kiosk, kiosk_key):
    enrolment, stub = begin(kiosk), system.client(kiosk_key).stub(EnrolmentServiceStub)
    ink = to_message(write(enrolment["prompts"][0]))
    singly, by_fours = (sheet_messages(enrolment, ink.text, ink.strokes, together) for together in (1, 4))
    for part in (singly[:5], by_fours[:2], by_fours[1:], singly[-3:], by_fours):
        answers = list(stub.StreamStrokes(iter(part)))
        assert [(answer.number, answer.refusal) for answer in answers] == [(message.number, "") for message in part]
    (sample,) = samples_of(system, enrolment)
    assert sample["name"] == answers[-1].line.sample
    assert [stroke["x"] for stroke in sample["ink"]["strokes"]] == [list(stroke.x) for stroke in ink.strokes]
    assert not [
        path for path in system.store.list("hands") if f"{enrolment['writer'][8:]}." in path and "sheet" in path
    ]


def test_a_message_that_can_never_be_used_does_not_hold_up_the_next(system, kiosk, kiosk_key):
    deleted = begin(kiosk)
    kiosk.delete(f"/v1/{deleted['writer']}").raise_for_status()
    enrolment, dot = begin(kiosk), Stroke(x=[1], y=[1])
    messages = [
        sheet_messages(deleted, "a", [dot])[0],
        sheet_messages(enrolment, "a", [Stroke(x=[1, 2], y=[float("nan"), 1])])[0],
        pb.StreamStrokesRequest(enrolment=enrolment["name"], sheet="../x", strokes={1: dot}),
        sheet_messages(enrolment, "a", [dot])[0],
    ]
    answers = system.client(kiosk_key).stub(EnrolmentServiceStub).StreamStrokes(iter(messages))
    assert [bool(answer.refusal) for answer in answers] == [True, True, True, False]
    assert not [path for path in system.store.list("hands") if deleted["writer"][8:] in path]
    with pytest.raises(grpc.RpcError) as refused:
        list(system.client(system.new_key("write")).stub(EnrolmentServiceStub).StreamStrokes(iter(messages)))
    assert refused.value.code() == grpc.StatusCode.PERMISSION_DENIED


def import_ink(http, data, **more):
    request = {"data": base64.b64encode(data).decode(), **more}
    return http.post(f"/v1/{begin(http)['name']}:importInk", json=request)


def test_a_page_and_its_transcript_are_imported_as_lines(system):
    text = "the first line of a page\nand here is the second"
    answer = import_ink(system.http(), encode(compose(text), "xopp"), transcript=text).raise_for_status().json()
    assert [sample["ink"]["text"] for sample in samples_of(system, answer["enrolment"])] == text.split("\n")


def test_an_import_says_what_it_left_out_or_why_it_has_nothing(system):
    answer = import_ink(system.http(), inkjson.dumps(write("hello")).strip() + b'\n{"strokes": 5}\n').json()
    assert (answer["samples"], answer["skipped_count"], answer["enrolment"]["words"]) == (1, 1, 1)
    for data, reason in [(b"hello", "this is not ink"), (b'{"strokes": [{"x": [1], "y": [1]}]}', "transcript")]:
        assert reason in import_ink(system.http(), data).json()["error"]["message"]
