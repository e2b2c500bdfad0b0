"""What people ask of a running system."""

import base64
from functools import cache

from ownhand.formats import OUTPUTS, encode
from ownhand.layout import Page, compose
from ownhand.perception.results import MODES
from ownhand.style import builtin_names, builtin_style
from ownhand.synthesis import write_many
from tests.support.kiosks import begin_enrolment, line_request

TEXT = "the quick brown fox jumps\nover a lazy dog and then we\npack my box with five dozen jugs"


@cache
def words():
    written = write_many(TEXT.split(), builtin_style(builtin_names()[-1]), 7)
    return [ink.take(range(ink.stroke_count), ink.text) for ink in written]


def enrol_and_train(client, writer_id=""):
    writer = client.create_writer("agreed in a test", writer_id).name
    client.add_samples(writer, words())
    assert client.train(writer).style == f"{writer}/styles/1"
    return writer


def use_every_feature(client, http):
    writer = enrol_and_train(client)
    for style in (writer, *client.catalog().styles):
        assert client.write("Zoë’s 3 jackdaws — “quite” fit, in 1984?", style=style).file.data
    for format in OUTPUTS:
        page, controls = {"paper": "a6", "fit": True, "align": "justify"}, {"neatness": 0.2, "slant": 5}
        assert client.write(TEXT, style=writer, format=format, page=page, controls=controls).file.data
    assert len(list(client.write_many(TEXT.split(), style=writer))) == len(words())

    ink = words()[1]
    assert client.segment(ink).matches
    assert all(client.reading.recognize(ink, mode).readings for mode in MODES)
    assert client.reading.recognize(ink, lexicon=["quick", "slow"]).text == "quick"
    assert client.reading.draw_analysis(ink)
    for curve in ("bspline", "bezier"):
        assert len(list(client.reading.generate_digits(10, curve=curve))) == 10

    enrolment = begin_enrolment(http)
    assert http.post(f"/v1/{enrolment['name']}:finishLine", json=line_request(enrolment["prompts"][0])).json()["sample"]
    page = base64.b64encode(encode(compose(TEXT, page=Page()), "inkml")).decode()
    assert http.post(f"/v1/{enrolment['name']}:importInk", json={"data": page, "transcript": TEXT}).json()["samples"]
    client.train(enrolment["writer"])
    client.delete_writer(enrolment["writer"])
