"""The HTML page, in Chromium. Any request, dialog or console message fails a test."""

import json
import re
import shutil

import msgspec
import pytest
from conftest import lacking
from msgspec.structs import replace
from playwright.sync_api import expect, sync_playwright

from ascsim.profile.model import Place, Profile, Span
from ascsim.profile.reports import page as html
from ascsim.profile.reports.comparison import compare
from ascsim.profile.reports.groups import Selection

ATTACK = "</script><!--<script></noscript></title><img src=x onerror=alert(1)>$title\u2028\"'&amp;"
# Notes each text that is drawn on a canvas, with its place.
SPY = """
window.drawn = [];
const draw = CanvasRenderingContext2D.prototype.fillText;
CanvasRenderingContext2D.prototype.fillText = function (...given) { drawn.push(given); draw.apply(this, given); };
"""


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or lacking("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def show(browser, tmp_path):
    context = browser.new_context(viewport={"width": 1400, "height": 1000}, offline=True)
    context.add_init_script(SPY)
    path, faults = tmp_path / "report.html", []

    def show(profile, baseline=None):
        selection = Selection.whole(profile)
        path.write_bytes(html.render(selection, baseline and compare(Selection.whole(baseline), selection)))
        assert path.stat().st_size < 10_000_000
        page = context.new_page()
        page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda fault: faults.append(str(fault)))
        page.goto(path.as_uri())
        settle(page)
        return page

    yield show
    context.close()
    assert faults == []


def settle(page):
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")


def view(page):
    settle(page)
    start, end = map(float, re.findall(r"[\d.]+", page.inner_text("#range"))[:2])
    return start, end - start


def point_at(page, text):
    """Moves the mouse to where the pipeline last drew the text."""
    page.locator("canvas.lanes").scroll_into_view_if_needed()
    *_, (_, x, y) = (each for each in page.evaluate("drawn") if each[0].startswith(text))
    box = page.locator("canvas.lanes").bounding_box()
    page.mouse.move(box["x"] + x + 4, box["y"] + y)


def test_every_view_shows_the_profiles_figures(show, profiles):
    profile = profiles.load("slow")
    (launch,) = profile.launches
    page = show(profile)
    for part, text in {
        "main": profile.machine.note,
        "#summary": f"Predicted total time{launch.time_us:.2f} µs",
        ".card.low": f"DMA transfer efficiency{launch.dma_efficiency:.1%}",
        "#advice": launch.advice[0].evidence,
        "#idle": "waiting for DMA",
        "#memory": "UB 4 KiB of 192 KiB",
        "#roofline": "0.125 FLOP/B",  # One addition for each float that is read and written.
    }.items():
        expect(page.locator(part)).to_contain_text(text)
    assert page.locator("#regions td:first-child").all_inner_texts() == ["whole", "load", "compute"]
    assert page.locator("#cores svg g").count() == 40
    (load,) = [line for line in launch.lines if f"{line.file}:{line.line}" == profiles.place("<- load")]
    cells = page.locator(f'#source [data-line="{load.line}"] td').all_inner_texts()
    assert cells[0] == f"{load.time_us:.2f} µs"
    assert cells[-1].endswith("</script><img src=x onerror=alert(1)> 中文")


def test_it_recommends_a_tile_and_annotates_the_timeline(show, profiles):
    profile = profiles.load("slow")
    (advice,) = [each for each in profile.launches[0].advice if each.id == "small-tiles"]
    page = show(profile)
    expect(page.locator("#tiles")).to_contain_text("Tile Size Recommendation")
    expect(page.locator("#tiles")).to_contain_text(f"{advice.facts['recommended_elements']} elements")
    expect(page.locator("#pipeline")).to_contain_text("Annotated Timeline")


def test_the_page_in_chinese(show, profiles, monkeypatch):
    slow, fast = profiles.load("slow"), profiles.load("fast")
    monkeypatch.setenv("ASCSIM_LANG", "zh")
    page = show(slow, fast)
    assert page.get_attribute("html", "lang") == "zh-CN"
    for part, text in {"#advice": "把 Tile 扩大到", "#tiles": "建议 Tile", "#idle": "等待搬入"}.items():
        expect(page.locator(part)).to_contain_text(text)
    page.evaluate("document.querySelectorAll('#source, code').forEach((each) => each.remove())")
    shown = "\n".join([page.inner_text("body"), *(text for text, *_ in page.evaluate("drawn"))])
    assert re.findall(r"(?im)^.*\b(?:the|of|for|is|and|each|waiting|predicted)\b.*", shown) == []


def test_a_gap_says_what_it_waits_for_and_leads_to_its_line(show, profiles):
    page = show(profiles.load("fast"))
    assert {"whole", "load", "compute"} <= {text for text, *_ in page.evaluate("drawn")}
    point_at(page, "waiting for DMA in")
    expect(page.locator("#tooltip")).to_contain_text("vector: waiting for DMA in")
    expect(page.locator("#tooltip")).to_contain_text(profiles.place("<- wait"))
    page.mouse.down()
    page.mouse.up()
    page.click("#pipeline .status a")
    expect(page.locator("#source .picked")).to_contain_text("<- wait")
    expect(page.locator("#source .picked")).to_be_in_viewport()


def test_buttons_keys_wheel_and_dragging_zoom_and_pan(show, profiles):
    profile = profiles.load("slow")
    whole, page = profile.time_us, show(profile)

    def is_at(start, length):
        return view(page) == pytest.approx((start * whole, length * whole), abs=whole / 200)

    page.get_by_label("Fit the whole launch").click()
    assert is_at(0, 1)
    page.get_by_label("Zoom in").click()
    assert is_at(0.25, 0.5)
    page.press("canvas.lanes", "ArrowRight")
    assert is_at(0.35, 0.5)
    box = page.locator("canvas.lanes").bounding_box()
    left, width, y = box["x"] + 150, box["width"] - 150, box["y"] + 60

    def drag(start, end, y):
        page.mouse.move(left + start * width, y)
        page.mouse.down()
        page.mouse.move(left + end * width, y, steps=3)
        page.mouse.up()

    drag(0.2, 0.7, y)
    assert is_at(0.1, 0.5)
    drag(0.8, 0.9, box["y"] - 20)
    assert is_at(0.8, 0.1)
    page.mouse.move(left + width / 2, y)
    page.mouse.wheel(0, -400)
    page.wait_for_function(f"parseFloat(document.getElementById('range').textContent) > {0.82 * whole}")
    start, length = view(page)
    assert start + length / 2 == pytest.approx(0.85 * whole, rel=0.01)
    page.press("canvas.lanes", "0")
    assert is_at(0, 1)


def test_the_theme_follows_the_system_and_the_button(show, profiles):
    page = show(profiles.load("fast"))

    def looks():
        settle(page)
        canvas = page.evaluate("document.querySelector('canvas.lanes').toDataURL()")
        return page.evaluate("getComputedStyle(document.body).backgroundColor"), canvas

    light = looks()
    page.emulate_media(color_scheme="dark")
    assert all(one != other for one, other in zip(light, looks(), strict=True))
    page.get_by_text("Light / dark").click()
    assert looks() == light


def test_a_launch_is_chosen_from_the_list(show, profiles):
    page = show(profiles.load("many"))
    expect(page.locator("#kernel")).to_have_text("mark")
    page.locator("#launches a", has_text="twice").click()
    expect(page.locator("#kernel")).to_have_text("twice")
    expect(page.locator("#regions")).to_contain_text("compute")


def test_a_comparison_is_first(show, profiles):
    slow, fast = profiles.load("slow"), profiles.load("fast")
    comparison = show(fast, slow).locator("#comparison")
    expect(comparison).to_contain_text(f"{slow.time_us / fast.time_us:.2f}x faster")
    expect(comparison).to_contain_text("Advice that no longer applies:small-tiles")


def test_a_program_with_no_launch(show, profiles):
    empty = replace(profiles.load("fast"), distinct=[], order=[], status="program-failed")
    expect(show(empty, profiles.load("fast")).locator("main")).to_contain_text("launched no kernel")


def test_names_and_source_stay_text(show, profiles):
    text = msgspec.json.encode(profiles.load("slow")).decode()
    for name in ("twice", "staged.asc", "compute", "inQueue", "DataCopy", "aiv0", "Ascend910B3", "small-tiles"):
        assert f'"{name}"' in text
        text = text.replace(f'"{name}"', json.dumps(name + ATTACK))
    profile = msgspec.json.decode(text, type=Profile)
    profile.distinct[0].notes = [ATTACK]
    page = show(profile, profile)
    point_at(page, "waiting for DMA")
    assert page.locator("img, script, noscript").count() == 3
    for part in ("h1", "#kernel", "#advice", "#regions", "#memory", "#source", "#comparison", "#tooltip"):
        assert ATTACK in page.text_content(part)


def test_the_largest_profiles_fit_and_say_what_is_left_out(show, profiles):
    profile = profiles.load("slow")
    (launch,) = profile.distinct
    spans = [Span(at * 10.123, at * 10.123 + 5, 0, "mte2", 0) for at in range(100_000)]
    timeline = replace(launch.timelines[0], spans={"vector": spans, "mte3": spans}, spans_end_us=None)
    wide = replace(
        launch,
        cores=launch.cores * 100,
        lines=[replace(launch.lines[0], line=line) for line in range(1, 2000)],
        regions=[*launch.regions, *[replace(launch.regions[1], name="<" * 2000, location=Place("<" * 2000, 1))] * 50],
    )
    profile.distinct = [replace(wide, timelines=[timeline], time_us=1100), *[wide] * 59]
    profile.order = list(range(60))
    profile.sources = {launch.lines[0].file: ["<" * 300] * 20_000}
    left_out = " ".join(show(profile).locator(".left-out").all_inner_texts())
    for what in (
        "the details of",
        "source's lines",
        "the instructions of aiv0 after",
        "of the cores",
        "shortest lines",
    ):
        assert what in left_out
