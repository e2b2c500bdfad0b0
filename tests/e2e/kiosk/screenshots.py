"""Saves every screen of the studio at desktop and tablet sizes: python -m tests.e2e.kiosk.screenshots DIR"""

import sys
import tempfile
from pathlib import Path

from playwright.sync_api import expect

from tests.e2e.harness import running_system
from tests.e2e.kiosk.browser import Studio, chromium

SIZES = {"desktop": (1366, 820), "tablet": (820, 1180)}


class Tour(Studio):
    def __init__(self, browser, url, folder, name, size):
        super().__init__(browser, url, *size, has_touch=name != "desktop", reduced_motion="reduce")
        self._folder, self._name = folder, name

    def shoot(self, screen, once=None):
        if once:
            expect(self.page.locator(once).first).to_be_attached()
        self.page.wait_for_timeout(700)
        self.page.screenshot(path=self._folder / f"{self._name}-{screen}.png", full_page=True)

    def enrol_and_write(self, lines):
        self.shoot("consent", ".welcome")
        self.consent("Ada")
        self.shoot("enrol-empty")
        for seed in range(lines):
            self.copy_prompt(seed=seed)
        self.draw_quickly(*self.on_pad(self.prompt.rsplit(" ", 2)[0], most_scale=6.5))
        self.shoot("enrol")
        self.button("Next line").click()
        self.shoot("enrol-again", ".notice")
        self.button("Train my style").click()
        expect(self.page.locator(".training")).to_be_visible()
        self.page.screenshot(path=self._folder / f"{self._name}-training.png")
        self.shoot("trained", ".specimen")
        self.visit("Write")
        self.shoot("write", ".sheet")
        self.visit("My letters")
        self.page.get_by_role("radio", name="e", exact=True).check()
        self.button("Strike out e, form 3").click()
        self.shoot("letters", ".pending p")


def tour(system, folder, lines=9):
    with chromium() as browser:
        for name, size in SIZES.items():
            studio = Tour(browser, system.http_url, folder, name, size)
            studio.shoot("sign-in", "form")
            studio.sign_in(system.key)
            studio.enrol_and_write(lines)
            studio.visit("Write")
            studio.page.get_by_label("Text to write").fill(
                "Dear {name},\nThank you for coming all the way from {town}."
            )
            guests = {"name": "guests.csv", "mimeType": "text/csv", "buffer": b"name,town\nBen,York\nZoe,Bath\n"}
            studio.page.locator(".merge input").set_input_files(guests)
            studio.page.get_by_role("radio", name="Page").check()
            studio.page.get_by_role("combobox", name="Paper").select_option("a5")
            studio.shoot("write-merge", ".sheet[aria-label*=York]")
            studio.page.get_by_role("radio", name="File").check()
            studio.shoot("write-file")
            studio.visit("Enrol")
            studio.button("From a file").click()
            studio.shoot("import")
            studio.button("Cancel").click()
            studio.visit("Read")
            studio.shoot("read-empty")
            studio.draw(*studio.on_pad("morning", most_scale=9))
            studio.shoot("read", ".codes")
            assert not studio.faults, studio.faults

        kiosk = Tour(browser, system.http_url, folder, "kiosk", (1180, 820))
        kiosk.sign_in(key := system.new_key("kiosk"))
        kiosk.shoot("pairing", "[name=idle]")
        kiosk.page.reload()
        kiosk.pair(key)
        kiosk.enrol_and_write(lines)
        kiosk.button("I’m done").click()
        kiosk.shoot("done")
        assert not kiosk.faults, kiosk.faults


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as data, running_system(data) as running:
        tour(running, Path(sys.argv[1]))
