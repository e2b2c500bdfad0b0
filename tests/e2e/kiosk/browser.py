"""Headless Chromium, and a person at the studio."""

import os
import shutil
from contextlib import contextmanager

import numpy as np
from playwright.sync_api import expect, sync_playwright

from ownhand.synthesis import write

CHROMIUM = os.environ.get("OWNHAND_CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
]
expect.set_options(timeout=60_000)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)


class Studio:
    """`faults` gathers script errors, breaches of the content security policy and requests to anywhere else."""

    def __init__(self, browser, url, width=1280, height=800, **options):
        self.page = page = browser.new_context(viewport={"width": width, "height": height}, **options).new_page()
        self.faults = []
        page.set_default_timeout(60_000)
        page.on("pageerror", lambda error: self.faults.append(error.stack))
        page.on("console", lambda message: "Content Security" in message.text and self.faults.append(message.text))
        page.on("request", lambda request: url in request.url or self.faults.append(request.url))
        page.on("dialog", lambda dialog: dialog.accept())
        self._input = page.context.new_cdp_session(page)
        page.goto(url)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def visit(self, screen):
        self.page.get_by_role("link", name=screen, exact=True).click()

    def sign_in(self, key):
        self.page.get_by_label("API key").fill(key)
        self.page.keyboard.press("Enter")

    def pair(self, key, port=None, idle=120):
        self.sign_in(key)
        self.page.get_by_label("Take ink from").set_checked(port is not None)
        self.page.get_by_label("Its screen port").fill(str(port or 1))
        self.page.get_by_label("Clear after").fill(str(idle))
        self.button("Start the kiosk").click()

    def consent(self, name=""):
        self.page.get_by_label("Your name").fill(name)
        self.page.get_by_label("This is my own handwriting").check()
        self.button("Start writing").click()
        expect(self.page.locator(".pad")).to_be_visible()

    @property
    def prompt(self):
        return self.page.locator(".prompt").inner_text()

    @property
    def ink(self):
        return self.page.locator(".pad g path")

    def on_pad(self, text, style=None, seed=0, most_scale=7.5):
        """The text in a built-in hand, as paths in the window's pixels."""
        box, ink = self.page.locator(".pad").bounding_box(), write(text, style, seed)
        scale = min((box["width"] - 70) / np.ptp(ink.xy[:, 0]), most_scale)
        origin = np.array([box["x"] + 35, box["y"] + 0.64 * box["height"]])
        return [(origin + scale * path).tolist() for path in ink.paths]

    def pen(self, kind, x, y):
        buttons = int(kind != "mouseReleased")
        event = {"type": kind, "x": x, "y": y, "button": "left", "buttons": buttons, "clickCount": 1}
        self._input.send("Input.dispatchMouseEvent", {**event, "pointerType": "pen", "force": 0.6 * buttons})

    def draw(self, *paths):
        """With the browser's own input, which takes a frame for each point."""
        for path in paths:
            self.pen("mousePressed", *path[0])
            for point in path[1:]:
                self.pen("mouseMoved", *point)
            self.pen("mouseReleased", *path[-1])

    def draw_quickly(self, *paths):
        """A real press and release, with all the points between them coalesced into one move."""
        for path in paths:
            self.page.evaluate("addEventListener('pointerdown', (e) => (window.penId = e.pointerId), {once: true})")
            self.pen("mousePressed", *path[0])
            self.page.evaluate(_COALESCED, path[1:] or path)
            self.pen("mouseReleased", *path[-1])

    def touch(self, x, y, radius=10):
        point = {"x": x, "y": y, "radiusX": radius, "radiusY": radius}
        for kind, points in (("touchStart", [point]), ("touchEnd", [])):
            self._input.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    def copy_prompt(self, **hand):
        prompt = self.prompt
        self.draw_quickly(*self.on_pad(prompt, **hand))
        self.button("Next line").click()
        expect(self.page.locator(".prompt")).not_to_have_text(prompt)
        expect(self.page.locator(".words")).not_to_contain_text("on the way")
        return prompt


_COALESCED = """(points) => {
    const common = {pointerId: window.penId, pointerType: "pen", pressure: 0.6, buttons: 1};
    const at = ([clientX, clientY], more) => new PointerEvent("pointermove", {...common, clientX, clientY, ...more});
    const coalescedEvents = points.map((point) => at(point));
    document.querySelector(".pad").dispatchEvent(at(points.at(-1), {coalescedEvents}));
}"""
