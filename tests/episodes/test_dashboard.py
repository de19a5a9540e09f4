from pathlib import Path

import pytest
from playwright.sync_api import Page, expect

from support.browser import open_browser
from support.episodes import pid_in

pytestmark = pytest.mark.browser


def run(page: Page, command: str, **fields: str) -> None:
    steps = page.locator("#timeline tr").count()
    page.get_by_label("Command").select_option(command)
    for name, value in fields.items():
        field = page.locator(f"#console [name={name}]")
        (field.select_option if name in ("service", "kind") else field.fill)(value)
    page.get_by_role("button", name="Run").click()
    expect(page.locator("#timeline tr")).to_have_count(steps + 1)
    expect(page.locator("#status")).to_be_empty()


def test_an_episode_is_played_in_the_browser(server: str, tmp_path: Path) -> None:
    with open_browser() as browser:
        page, asked, errors = browser.new_page(viewport={"width": 1440, "height": 900}), [], []
        page.on("request", lambda request: asked.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(server)
        expect(page.get_by_label("Live")).to_be_disabled()
        page.get_by_label("Seed").fill("0")
        page.get_by_role("button", name="Start episode").click()
        expect(page.locator("#alerts")).to_contain_text("ShippingLatency", timeout=30_000)
        expect(page.locator("[data-entity=shipping]")).not_to_have_attribute("data-state", "healthy")

        run(page, "add_note", text="<img src=x> is text")
        expect(page.locator("#notes")).to_have_text("<img src=x> is text")
        page.locator("[data-entity=quote]").click()
        run(page, "check_process_list")
        page.screenshot(path=tmp_path / "playing.png", full_page=True)
        run(page, "kill_process", number=str(pid_in(page.locator("#output").inner_text())))
        run(page, "submit_root_cause", service="quote", kind="cryptominer")

        expect(page.locator("#postmortem")).to_contain_text("0.99")
        expect(page.locator("[data-entity=shipping]")).to_have_attribute("data-state", "healthy")
        page.screenshot(path=tmp_path / "over.png", full_page=True)
        page.set_viewport_size({"width": 390, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert not errors
    assert all(url.startswith(server) for url in asked)
