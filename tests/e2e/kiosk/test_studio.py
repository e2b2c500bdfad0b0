"""The studio in headless Chromium, against a real system."""

import json
import re
import zipfile
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import expect

from ownhand.formats import inkjson
from ownhand.synthesis import write
from tests.e2e.kiosk.browser import CHROMIUM, Studio, chromium
from tests.support.kiosks import Capture, closed_port, wait_for
from tests.support.pens import Pen

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium: run tests/e2e/kiosk/setup.sh")


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def tenant(request):
    return re.sub("[^a-z]", "", request.node.name)[-30:]


@pytest.fixture
def api(system, tenant):
    return system.http(system.new_key("admin", tenant=tenant))


@pytest.fixture
def studio(browser, system):
    opened = Studio(browser, system.http_url, has_touch=True)
    yield opened
    opened.page.context.close()
    assert opened.faults == []


@pytest.fixture
def signed_in(studio, system, tenant):
    studio.sign_in(system.new_key("enrol", "write", tenant=tenant))
    return studio


def writers(api):
    return api.get("/v1/writers").json()["writers"]


def samples(api):
    (writer,) = writers(api)
    return api.get(f"/v1/{writer['name']}/samples").json()["samples"]


def owners(sample):
    return np.array([char for stroke in sample["ink"]["strokes"] for char in stroke["char"]])


def on_tablet(studio, text):
    """The tablet's 240 by 150 mm cover the window's 1280 by 800 pixels."""
    return [(np.array(path) * 240 / 1280).round(2).tolist() for path in studio.on_pad(text)]


def downloaded(studio, format):
    studio.page.get_by_label("Format").select_option(format)
    with studio.page.expect_download() as download:
        studio.button("Download").click()
    return download.value


def test_a_person_enrols_corrects_trains_writes_downloads_and_deletes(signed_in, api):
    studio, page = signed_in, signed_in.page
    studio.consent("Ada <b>Byron</b>")
    expect(page.get_by_label("Writer")).to_contain_text("Ada <b>Byron</b>")
    assert "my own handwriting" in writers(api)[0]["consent"]["statement"]

    prompt = studio.copy_prompt()
    (before,) = samples(api)
    assert before["ink"]["text"] == prompt and not before["corrected"]
    assert [len(stroke["x"]) for stroke in before["ink"]["strokes"]] == [max(len(p), 2) for p in write(prompt).paths]

    handle = page.get_by_role("slider").nth(2).locator("circle").bounding_box()
    x, y = handle["x"] + handle["width"] / 2, handle["y"] + handle["height"] / 2
    studio.draw([(x + step, y) for step in (0, 6, 12)])
    expect(page.get_by_text("Correction saved.")).to_be_visible()
    dragged = owners(samples(api)[0])
    moved = dragged != owners(before)
    assert set(zip(owners(before)[moved], dragged[moved], strict=True)) == {(3, 2)}
    page.keyboard.press("ArrowLeft")
    wait_for(lambda: (owners(samples(api)[0]) != dragged).sum() == 1, "the key to move the boundary")

    while studio.button("Train my style").is_disabled():
        studio.copy_prompt()
    studio.button("Train my style").click()
    expect(page.get_by_role("heading", name="This is your hand")).to_be_visible()

    studio.button("Write something").click()
    page.get_by_label("Text to write").fill("Some new words @")
    sheet = page.get_by_role("img", name="Some new words @")
    expect(sheet.locator("path:not([d])").first).to_be_attached()
    expect(sheet.locator("path:not([d])")).to_have_count(0)
    expect(page.get_by_text("Borrowed")).to_contain_text("@")
    first = json.loads(downloaded(studio, "json").path().read_bytes())
    assert (first["text"], len(first["strokes"])) == ("Some new words @", sheet.locator("path").count())
    studio.button("Take another").click()
    assert json.loads(downloaded(studio, "json").path().read_bytes()) != first
    picture = downloaded(studio, "svg")
    assert picture.suggested_filename == "ownhand.svg" and ElementTree.parse(picture.path()).getroot().tag[-3:] == "svg"

    studio.visit("My letters")
    page.get_by_role("radio", name="e", exact=True).check()
    studio.button("Strike out e, form 1").click()
    expect(page.get_by_text("1 letter struck out")).to_be_visible()
    assert [sample["ink"]["text"][at] for sample in samples(api) for at in sample["struck_letters"]] == ["e"]
    studio.button("Delete everything").click()
    studio.button("Delete for good").click()
    expect(page.get_by_text("Everything has been deleted.")).to_be_visible()
    assert writers(api) == []


def test_the_pad_ignores_palms_undoes_survives_a_reload_and_offers_a_wrong_line_again(signed_in, api):
    studio, page = signed_in, signed_in.page
    studio.consent()
    prompt, (stroke, *_) = studio.prompt, studio.on_pad("S")
    studio.touch(600, stroke[0][1], radius=60)
    expect(studio.ink).to_have_count(0)
    studio.touch(600, stroke[0][1])
    expect(studio.ink).to_have_count(1)
    page.keyboard.press("Control+z")
    expect(studio.ink).to_have_count(0)
    studio.draw(stroke[::3])
    studio.touch(600, stroke[0][1])
    page.reload()
    expect(studio.ink).to_have_count(1)
    page.keyboard.press("Enter")
    expect(page.get_by_text("Please write it once more.")).to_be_visible()
    assert (studio.prompt, studio.ink.count(), samples(api)) == (prompt, 0, [])


def test_lines_written_while_the_network_is_down_arrive_later(signed_in, api):
    studio, page = signed_in, signed_in.page
    studio.consent()
    prompt = studio.prompt
    page.context.set_offline(True)
    studio.draw_quickly(*studio.on_pad(prompt))
    studio.button("Next line").click()
    expect(page.get_by_text("your lines are kept here")).to_be_visible()
    expect(page.locator(".prompt")).not_to_have_text(prompt)
    page.context.set_offline(False)
    expect(page.get_by_role("slider").first).to_be_attached()
    assert [sample["ink"]["text"] for sample in samples(api)] == [prompt]


def test_a_file_of_ink_is_enrolled_and_a_table_is_merged(signed_in, api, tmp_path):
    studio, page = signed_in, signed_in.page
    (tmp_path / "ink.json").write_bytes(inkjson.dumps(write("some old words")))
    (tmp_path / "guests.csv").write_text("name\nAda\nBen\n")
    studio.consent()
    studio.button("From a file").click()
    page.get_by_label("Ink file").set_input_files(tmp_path / "ink.json")
    studio.button("Add").click()
    expect(page.locator(".words")).to_contain_text("3 words")

    studio.visit("Write")
    page.get_by_label("Text to write").fill("Hello 😀")
    expect(page.locator(".notice")).to_contain_text("😀")
    page.get_by_label("Text to write").fill("Dear {name}")
    page.locator(".merge input").set_input_files(tmp_path / "guests.csv")
    expect(page.get_by_role("img", name="Dear Ada")).to_be_visible()
    archive = zipfile.ZipFile(downloaded(studio, "json").path())
    assert [json.loads(archive.read(name))["text"] for name in archive.namelist()] == ["Dear Ada", "Dear Ben"]


def test_a_page_is_set_and_saved_in_every_format_by_keyboard(signed_in, system):
    studio, page = signed_in, signed_in.page
    page.get_by_role("link", name="Write", exact=True).press("Enter")
    page.get_by_label("Text to write").fill("Far and wide")
    page.get_by_role("slider", name="Slant").press("End")
    page.get_by_role("radio", name="Red").press("Space")
    page.get_by_role("radio", name="Hand", exact=True).press("ArrowRight")
    page.get_by_role("combobox", name="Paper").press_sequentially("A6")
    page.get_by_label("Landscape").press("Space")
    expect(page.get_by_role("img", name="Far and wide")).to_have_attribute("viewBox", "0 0 148 105")
    same = {"text": "Far and wide", "seed": 1, "controls": {"slant": 20}, "pen": {"color": "#c0182a"}}
    same["page"] = {"paper": "a6", "landscape": True}
    for format in system.http().get("/v1/catalog").json()["formats"]:
        page.get_by_label("Format").select_option(format["name"])
        with page.expect_download() as download:
            studio.button("Download").press("Enter")
        assert download.value.suggested_filename == f"ownhand{format['extension']}"
        expected = system.http().post("/v1/write", json={**same, "format": format["name"]}).content
        assert download.value.path().read_bytes() == expected, format


def test_a_kiosk_says_when_its_strokes_must_wait_and_when_they_are_turned_away(studio, system, tmp_path):
    key = system.new_key("kiosk")
    with closed_port() as nowhere, Capture(tmp_path, nowhere, key, "--spool-mb", "0.001") as capture:
        studio.pair(key, capture.screen_port)
        studio.consent()
        pen, (stroke, *_) = Pen(), on_tablet(studio, "o")
        capture.play(pen.write(stroke[:3]).take())
        expect(studio.page.locator(".notice")).to_contain_text("your lines are kept here")
        capture.play(pen.write(stroke[:1] * 50).take())
        expect(studio.page.locator(".notice")).to_contain_text("storage is full")
        expect(studio.ink).to_have_count(1)


def test_a_kiosk_takes_its_tablets_ink_and_leaves_nothing_for_the_next_person(studio, system, tenant, api, tmp_path):
    page, key = studio.page, system.new_key("kiosk", tenant=tenant)
    page.clock.install()
    with Capture(tmp_path, system.grpc_address, key) as capture:
        studio.pair(key, capture.screen_port)
        studio.consent("Grace")
        expect(page.locator(".notice")).to_have_count(0)
        paths = on_tablet(studio, studio.prompt)
        capture.play(Pen(interval=0.001).write([(2, 2)], *paths, paths[0]).events)
        expect(studio.ink).to_have_count(len(paths) + 1)
        studio.button("Undo").click()
        expect(studio.ink).to_have_count(len(paths))
        studio.button("Next line").click()
        expect(page.get_by_role("slider").first).to_be_attached()
        strokes = samples(api)[0]["ink"]["strokes"]
        assert [np.transpose([stroke["x"], stroke["y"]]).round(2).tolist() for stroke in strokes] == paths

    expect(page.get_by_text("Waiting for the tablet service")).to_be_visible()
    page.clock.fast_forward(105_000)
    expect(page.get_by_role("dialog", name="Still there?")).to_be_visible()
    page.clock.fast_forward(20_000)
    expect(studio.button("Start writing")).to_be_visible()
    (writer,) = writers(api)
    left = page.content() + page.evaluate("JSON.stringify([sessionStorage, localStorage])")
    assert "Grace" not in left and writer["name"][8:] not in left and page.locator(".ink").count() == 0
    wait_for(lambda: system.http(key).get(f"/v1/{writer['name']}").status_code == 404, "the enrolment to end")
    page.reload()
    expect(studio.button("Start writing")).to_be_visible()


def test_what_is_written_on_the_read_screen_is_read_and_shown_as_codes(signed_in):
    studio, page = signed_in, signed_in.page
    studio.visit("Read")
    studio.draw_quickly(*studio.on_pad("morning"))
    expect(page.locator(".read-text")).to_have_text("morning")
    studio.button("Clear").click()
    page.get_by_role("radio", name="Digits").check()
    # A written nought may overshoot and end in another code, so this one is a plain ring.
    (*four, nought), turn = studio.on_pad("40"), np.linspace(0, 2 * np.pi, 40)
    radii = np.ptp(nought, axis=0) / 2
    ring = np.min(nought, axis=0) + radii * (1 - np.column_stack([np.sin(turn), np.cos(turn)]))
    studio.draw_quickly(*four, ring.tolist())
    expect(page.locator(".read-text")).to_have_text("40")
    expect(page.locator(".codes title").last).to_contain_text("occlusion")
