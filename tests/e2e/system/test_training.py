import json
from dataclasses import replace

import numpy as np
import pytest
from grpc import StatusCode

from ownhand.formats import inkjson, read_inks
from ownhand.segmentation import Segmented, segment
from ownhand.style import Style, builtin_style, learn
from ownhand.synthesis import write
from ownhand.v1 import training_pb2 as pb
from ownhand.v1.ink_pb2 import Ink
from ownhand.v1.segmentation_pb2 import SegmentStreamRequest
from ownhand_client.inks import from_message, to_message
from tests.e2e.harness import eventually
from tests.e2e.system.helpers import held_job, refusal, same_ink, sample_names, version_names

TEXT = "Dear Zoë, thanks for 2 lovely days."


@pytest.fixture(scope="module", params=["made", "real"])
def hand(request, words):
    """Samples, and the ink that the library writes after learning from them."""
    if request.param == "real":
        words = list(read_inks(request.getfixturevalue("data") / "hands" / "h03" / "enrol.jsonl"))
    return words, write(TEXT, learn(words).style, 5)


def test_a_hand_enrolled_by_grpc_writes_as_the_library_does(client, hand):
    samples, expected = hand
    name, shown = client.create_writer("agreed").name, []
    client.add_samples(name, samples)
    job = client.train(name, shown.append)
    assert job.style == f"{name}/styles/1" and job.report.words_used > 0.8 * len(samples)
    assert shown[-1] == 1 and shown == sorted(shown)
    assert same_ink(client.write_line(TEXT, name, 5), expected)


def test_a_hand_enrolled_by_http_writes_as_the_library_does(http, hand):
    samples, expected = hand
    name = http.post("/v1/writers", json={"writer": {"consent": {"statement": "agreed"}}}).json()["name"]
    inks = [json.loads(inkjson.dumps(ink)) for ink in samples]
    http.post(f"/v1/{name}/samples", json={"ink": inks[0]}).raise_for_status()
    http.post(f"/v1/{name}/samples:batchCreate", json={"inks": inks[1:]}).raise_for_status()
    job = http.post(f"/v1/{name}/jobs").json()["name"]
    assert json.loads(http.get(f"/v1/{job}:watch").text.splitlines()[-1])["state"] == "STATE_SUCCEEDED"
    written = http.post("/v1/write", json={"text": TEXT, "style": name, "seed": 5, "format": "line"}).json()
    assert same_ink(inkjson.from_object(written["pages"][0]), expected)


def test_training_honours_corrections_and_struck_letters(client, writer, words):
    names, cut = sample_names(client, writer), [segment(ink) for ink in words]
    moved = cut[1].ink.char.copy()
    moved[np.flatnonzero(moved == 1)[:4]] = 0
    corrected = client.training.CorrectSample(pb.CorrectSampleRequest(name=names[1], char=moved))
    assert corrected.corrected and from_message(corrected.ink).char.tolist() == moved.tolist()
    for position, restore in ((1, False), (2, False), (2, True)):
        struck = client.training.StrikeLetter(pb.StrikeLetterRequest(name=names[2], position=position, restore=restore))
    assert struck.struck_letters == [1]

    plain = learn(cut).style.to_bytes()
    cut[1] = Segmented(replace(cut[1].ink, char=moved), np.ones(len(words[1].text), np.float32))
    cut[2].letters[1] = 0
    version = client.train(writer).style
    assert client.export_style(version) == learn(cut).style.to_bytes() != plain
    forms = client.training.ListLetterForms(pb.ListLetterFormsRequest(parent=version, characters="r")).letter_forms
    assert forms and all(words[names.index(form.sample)].text[form.position] == "r" for form in forms)
    assert names[2] not in [form.sample for form in forms]


def test_samples_are_paged_in_order_and_deleted(client, writer, words):
    request, listed = pb.ListSamplesRequest(parent=writer, page_size=7), []
    while not listed or request.page_token:
        page = client.training.ListSamples(request)
        listed += page.samples
        request.page_token = page.next_page_token
    assert [sample.ink for sample in listed] == [to_message(ink) for ink in words]
    client.training.DeleteSample(pb.DeleteSampleRequest(name=listed[0].name))
    assert sample_names(client, writer) == [sample.name for sample in listed[1:]]
    assert refusal(client.training.GetSample, pb.GetSampleRequest(name=listed[0].name)).code == StatusCode.NOT_FOUND


def test_a_request_sent_twice_takes_effect_once(client, words, style):
    training, ink = client.training, to_message(words[0])

    def twice(call, request):
        first = call(request)
        assert call(request).name == first.name
        return first.name

    name = twice(training.CreateWriter, pb.CreateWriterRequest(writer={"consent": {"statement": "y"}}, request_id="w"))
    sample = twice(training.CreateSample, pb.CreateSampleRequest(parent=name, ink=ink, request_id="s"))
    twice(training.ImportStyleVersion, pb.ImportStyleVersionRequest(parent=name, data=style.to_bytes(), request_id="i"))
    job = twice(training.CreateJob, pb.CreateJobRequest(parent=name, request_id="j"))
    assert sample_names(client, name) == [sample]
    assert [listed.name for listed in training.ListJobs(pb.ListJobsRequest(parent=name)).jobs] == [job]
    assert client.wait(job).style == version_names(client, name)[-1] == f"{name}/styles/2"


def test_a_bad_batch_names_its_fault_and_adds_nothing(client, words):
    name = client.create_writer("agreed").name
    for bad, cause in (
        (Ink(text="a"), "has no strokes"),
        (Ink(strokes=[{"x": [0], "y": [0]}]), "needs its transcript"),
        (Ink(text="a", strokes=[{"x": [float("nan")], "y": [0]}]), "x is NaN"),
    ):
        request = pb.BatchCreateSamplesRequest(parent=name, inks=[to_message(words[0]), bad])
        error = refusal(client.training.BatchCreateSamples, request)
        assert (error.code, error.field) == (StatusCode.INVALID_ARGUMENT, "inks[1]") and cause in str(error)
    assert sample_names(client, name) == []
    assert (
        refusal(client.train, name).code
        == refusal(client.write, "a", style=name).code
        == StatusCode.FAILED_PRECONDITION
    )
    assert refusal(client.create_writer, " ").field == "writer.consent.statement"
    assert refusal(client.import_style, name, b"not a style").field == "data"


def test_a_job_that_fails_says_why_and_can_be_retried(client, words):
    name = client.create_writer("agreed").name
    (bad,) = client.add_samples(name, [replace(words[0], text="日本語")])
    failed = client.wait(client.training.CreateJob(pb.CreateJobRequest(parent=name)).name)
    assert failed.state == pb.Job.STATE_FAILED and "cannot be learned" in failed.failure
    client.add_samples(name, words)
    retried = client.wait(client.training.RetryJob(pb.RetryJobRequest(name=failed.name)).name)
    assert retried.state == pb.Job.STATE_SUCCEEDED and retried.report.rejected[0].sample == bad
    assert (
        refusal(client.training.RetryJob, pb.RetryJobRequest(name=retried.name)).code == StatusCode.FAILED_PRECONDITION
    )


def test_a_cancelled_job_publishes_nothing_and_the_next_runs(system, client, writer):
    with held_job(system, client, writer) as running:
        queued, last = (client.training.CreateJob(pb.CreateJobRequest(parent=writer)).name for _ in range(2))
        for name in (queued, running):
            assert client.training.CancelJob(pb.CancelJobRequest(name=name)).state == pb.Job.STATE_CANCELLED
    assert [client.wait(last).style] == version_names(client, writer)
    assert client.wait(running).state == pb.Job.STATE_CANCELLED
    assert client.training.CancelJob(pb.CancelJobRequest(name=last)).state == pb.Job.STATE_SUCCEEDED


def test_a_writers_name_follows_the_newest_version_unless_one_is_pinned(client, http, trained, style):
    def uses(number):
        # Well under the time for which a name is cached, so only an event can have done it.
        return eventually(lambda: client.write("a", style=trained).style == f"{trained}/styles/{number}", 5)

    assert uses(1)
    client.import_style(trained, builtin_style().to_bytes())
    assert uses(2)
    assert client.training.PinStyleVersion(pb.PinStyleVersionRequest(name=f"{trained}/styles/1")).pinned
    client.import_style(trained, builtin_style().to_bytes())
    assert uses(1) and same_ink(client.write_line("pin", trained), write("pin", style))
    assert client.training.UnpinWriter(pb.UnpinWriterRequest(name=trained)).style == f"{trained}/styles/3"
    assert uses(3)
    assert Style.from_bytes(http.get(f"/v1/{trained}/styles/1:export").content).to_bytes() == style.to_bytes()


def test_a_stream_is_segmented_in_order_past_a_bad_ink(client, http, words):
    inks = [to_message(words[0]), Ink(text="empty"), to_message(words[1])]
    first, bad, last = client.segmentation.SegmentStream(SegmentStreamRequest(ink=ink) for ink in inks)
    assert bad.problem and first.segmentation.matches and last.segmentation == client.segment(words[1])
    assert same_ink(from_message(first.segmentation.ink), segment(words[0]).ink)
    body = b"".join(b'{"ink": %s}\r\n' % inkjson.dumps(ink).strip() for ink in words[:2])
    lines = http.post("/v1/segment:stream", content=b"\xef\xbb\xbf" + body).text.splitlines()
    assert [json.loads(line)["segmentation"]["ink"]["text"] for line in lines] == ["the", "quick"]
