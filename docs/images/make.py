"""Photograph a report's map and replay for the README: python docs/images/make.py"""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from offing.reports import write_report
from offing.scenarios import run

SEED, FRAME = 38, 71
SIDE_BY_SIDE = """
body { display: grid; grid-template-columns: 440px 760px; gap: 20px; max-width: none; padding: 12px; }
body > :not(#map, #replay), h2, .note, .readouts, #moments, #map img + img { display: none; }
#map .pair { display: block; margin-top: 14px; }
"""
QUIET = ("background-networking", "component-update", "sync", "quic")

with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
    switches = [*(f"--disable-{feature}" for feature in QUIET), "--no-first-run"]
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=switches)
    tab = browser.new_page(viewport={"width": 1244, "height": 400}, device_scale_factor=1.5)
    tab.goto(write_report(run("storm-field", seed=SEED), folder).as_uri())
    tab.add_style_tag(content=SIDE_BY_SIDE)
    tab.wait_for_selector("#scale div")
    tab.locator("#time").fill(str(FRAME))
    tab.locator("#time").blur()
    tab.screenshot(path=Path(__file__).with_name("storm-field.png"), full_page=True)
