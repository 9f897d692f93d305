"""The pages of `keelback trace` and `keelback graph`, in headless Chromium."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

TARGET = Path(__file__).with_name("unhinted.py")
OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]

# The colour of each piece of text, and of the nearest opaque background behind it.
COLOURS = """() => {
    const pairs = new Set();
    const canvas = document.body.appendChild(document.createElement("div"));
    canvas.style.background = "Canvas";
    for (const element of document.querySelectorAll("body *")) {
        const hasText = [...element.childNodes].some(it => it.nodeType == 3 && it.data.trim());
        let behind = element;
        while (behind && !getComputedStyle(behind).backgroundColor.startsWith("rgb(")) {
            behind = behind.parentElement;
        }
        const background = getComputedStyle(behind || canvas).backgroundColor;
        if (hasText) pairs.add(getComputedStyle(element).color + ";" + background);
    }
    return [...pairs].map(pair => pair.split(";"));
}"""


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    target = shutil.copy(TARGET, folder / "<u id=injected>.py")

    def keelback(command, *args):
        line = [os.environ["KEELBACK"], command, "--python", sys.executable, *args, target]
        return subprocess.run(line, cwd=folder, timeout=120).returncode

    assert keelback("run", "-Ojit", "--trace=trace.html") == 3
    assert keelback("graph", "-O0", "--format", "html", "-o", "graph.html") == 0
    return {name: folder / f"{name}.html" for name in ["trace", "graph"]}


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)


@pytest.fixture
def show(browser, files):
    """Opens a page, and checks afterwards that it asked for nothing else and had no errors."""
    page = browser.new_page()
    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: errors.append(message.text))

    def show(name):
        page.goto(files[name].as_uri())
        return page

    yield show
    page.close()
    assert len(requests) == 1 and not errors


def unfold(page):
    page.evaluate("document.querySelectorAll('details').forEach(it => it.open = true)")


def luminance(colour):
    channels = [int(number) / 255 for number in re.findall(r"\d+", colour)[:3]]
    linear = [it / 12.92 if it <= 0.04045 else ((it + 0.055) / 1.055) ** 2.4 for it in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


@pytest.mark.parametrize("name", ["trace", "graph"])
def test_names_and_source_stay_text(show, name):
    page = show(name)
    unfold(page)
    assert page.locator("#injected, script").count() == 0
    text = page.inner_text("body")
    for markup in ["<u id=injected>.py", "apply<i id=injected>", "# </code><b id=injected>"]:
        assert markup in text
    assert "<script id=injected>&amp;" in text
    assert "<u id=injected>.py" in page.title()


@pytest.mark.parametrize("name", ["trace", "graph"])
def test_pages_fit_and_can_be_read(show, name):
    page = show(name)
    unfold(page)
    for width in [360, 1400]:
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    for scheme in ["light", "dark"]:
        page.emulate_media(color_scheme=scheme)
        for text, background in page.evaluate(COLOURS):
            assert (luminance(background) > 0.5) == (scheme == "light")
            darker, lighter = sorted([luminance(text), luminance(background)])
            assert (lighter + 0.05) / (darker + 0.05) >= 4.5, (scheme, text, background)


@pytest.mark.parametrize("name", ["trace", "graph"])
def test_every_link_leads_somewhere(show, name):
    links = show(name).evaluate(
        "[...document.links].map(it => [it.hash, !!document.getElementById(it.hash.slice(1))])"
    )
    assert links and [target for target, exists in links if not exists] == []


def test_the_report_opens_at_the_advice_and_the_busiest_trace(show):
    page = show("trace")
    assert page.locator(".timeline path[d^=M]").count() >= 2
    assert page.locator("li:visible", has_text="stayed opaque").count() == 1
    row = page.locator("tr:visible", has_text="call keep").first
    assert ".py:45 keep(state, box)" in row.locator("xpath=..").inner_text()
    link = page.locator("td a:visible").first
    bridge = page.locator(link.get_attribute("href") + " table")
    assert not bridge.is_visible()
    link.click()
    assert bridge.is_visible()


def test_a_graph_marks_loops_and_links_to_the_source(show):
    page = show("graph")
    assert "<u id=injected>.py:" in page.locator("summary").first.inner_text()
    page.locator("summary", has_text="apply<i").click()
    assert page.locator("section:visible", has_text="loop head").count() == 1
    page.locator(".source a:visible").first.click()
    assert page.locator("li:target").is_visible()
    assert "code" in page.inner_text("li:target")
