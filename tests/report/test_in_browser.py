from collections.abc import Iterator
from pathlib import Path

import pytest
from playwright.sync_api import Browser, Page, expect

from support.browser import open_browser
from support.hostile_recording import MARKUP

pytestmark = pytest.mark.browser

# WCAG contrast of each text colour on each background.
LEAST_CONTRAST = """() => {
  const probe = document.body.appendChild(document.createElement("i"));
  const luminance = name => {
    probe.style.color = `var(--${name})`;
    const [r, g, b] = getComputedStyle(probe).color.match(/\\d+/g).map(c => ((c / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const ratios = ["ink", "muted", "accent", "bad", "warn", "good"].flatMap(
    text => ["page", "card"].map(ground => luminance(text) / luminance(ground)));
  return Math.min(...ratios.map(ratio => Math.max(ratio, 1 / ratio)));
}"""


@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    with open_browser() as opened:
        yield opened


@pytest.fixture
def page(browser: Browser) -> Iterator[Page]:
    """Offline, and it fails its test if it asks for anything but itself or logs an error."""
    with browser.new_context(offline=True, viewport={"width": 1280, "height": 800}) as context:
        page, trouble = context.new_page(), []
        page.on("request", lambda request: None if request.is_navigation_request() else trouble.append(request.url))
        page.on("console", lambda message: trouble.append(message.text))
        yield page
        assert trouble == []


def is_dark(page: Page) -> bool:
    return int(page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")) < 128


def tab_to(page: Page, selector: str) -> None:
    for _ in range(80):
        page.keyboard.press("Tab")
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
    pytest.fail(f"Tab never reached {selector}")


def test_the_first_screen_answers_and_every_link_leads_somewhere(page: Page, real_report: Path) -> None:
    page.goto(real_report.as_uri())
    for answer in page.locator(".answers .card").all():
        expect(answer).to_be_in_viewport(ratio=1)
    expect(page.locator('.node[data-state="origin"]')).to_be_in_viewport()
    links = page.evaluate("[...document.querySelectorAll('a')].map(link => link.getAttribute('href'))")
    assert len(links) > 30
    assert page.evaluate("links => links.filter(link => !document.querySelector(link))", links) == []

    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_by_keyboard(page: Page, real_report: Path) -> None:
    page.goto(real_report.as_uri())
    tab_to(page, "#auto")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowRight")
    assert is_dark(page)

    tab_to(page, '[data-entity="email"] a')
    assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
    page.keyboard.press("Enter")
    expect(page.locator(":target h3")).to_contain_text("email")
    expect(page.locator(":target .chart").first).to_be_in_viewport()

    tab_to(page, "#task summary")
    page.keyboard.press("Enter")
    expect(page.locator("#task pre").first).to_be_visible()


def test_light_and_dark_follow_the_system_and_are_readable(page: Page, real_report: Path) -> None:
    page.goto(real_report.as_uri())
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        assert is_dark(page) == (scheme == "dark")
        assert page.evaluate(LEAST_CONTRAST) >= 4.5
    page.get_by_text("Light", exact=True).click()
    assert not is_dark(page)


def test_hostile_text_stays_text(page: Page, hostile_report: Path) -> None:
    page.goto(hostile_report.as_uri())
    assert page.locator("script, img, #injected").count() == 0
    assert page.title().startswith(MARKUP)
    assert page.locator("h1 .entity").text_content() == MARKUP
    assert page.locator('.node[data-state="origin"]').get_attribute("data-entity") == MARKUP
