"""Write docs/images/viewer.png: python docs/figures/_viewer_screenshot.py

It needs Chromium. Fonts differ between machines, so no test compares this picture.
"""

import shutil
import subprocess
from pathlib import Path

from playwright.sync_api import sync_playwright

IMAGE = Path(__file__).parent.parent / "images" / "viewer.png"
COMMAND = ["tileloom", "view", "overworld", "--seed", "7", "--port", "0", "--no-browser"]


def photograph(url: str) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1360, "height": 820})
        page.goto(url)
        page.wait_for_selector("#map[aria-busy=false]", timeout=120_000)
        page.keyboard.press("-")
        page.click("#stages summary:has-text('rivers')")
        page.wait_for_url("**zoom=3&**")
        page.keyboard.press("ArrowRight")
        page.keyboard.press("ArrowRight")
        page.wait_for_selector("#map[aria-busy=true]")
        page.wait_for_selector("#map[aria-busy=false]")
        page.mouse.click(712, 298)
        page.wait_for_selector("#inspector h2")
        page.wait_for_selector("#map[aria-busy=false]")
        page.screenshot(path=IMAGE, animations="disabled")


if __name__ == "__main__":
    with subprocess.Popen(COMMAND, stdout=subprocess.PIPE, text=True) as viewer:
        try:
            photograph(viewer.stdout.readline().split()[2])
        finally:
            viewer.terminate()
