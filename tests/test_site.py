"""The manual as a site: it builds with no warning, needs no network, and its search works in both languages."""

import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from conftest import lacking
from manual import ROOT
from playwright.sync_api import expect, sync_playwright


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    command = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", folder]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="module")
def page(site):
    path = shutil.which("chromium") or lacking("chromium is not installed")
    with sync_playwright() as playwright:
        context = playwright.chromium.launch(executable_path=path).new_context(viewport={"width": 1400, "height": 900})
        elsewhere = []
        context.route(lambda url: not url.startswith(site), lambda route: (elsewhere.append(route), route.abort()))
        page = context.new_page()
        page.goto(f"{site}zh/")
        yield page
        assert [route.request.url for route in elsewhere] == []


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("double buffering", "tutorial/#6-overlap-the-copies-with-the-arithmetic"),
        ("aclopExecuteV2", "custom-operators/#single-operators"),
        ("双缓冲", "zh/tutorial/#6-让搬运与计算并行"),
        # Several words with no space between them, which no page has in this order.
        ("诊断屏蔽", "zh/diagnostics/#屏蔽诊断"),
    ],
)
def test_search(site, page, words, found):
    field = page.locator("input[name=query]")
    field.fill(words)
    field.press("End")
    is_listed = """([site, found]) => [...document.querySelectorAll(".md-search-result__link")].some(
        link => decodeURI(link.href.replace(/\\?[^#]*/, "")) === site + found)"""
    page.wait_for_function(is_listed, arg=[site, found], timeout=120_000)


def test_the_front_page_is_the_readme_and_its_links_work(site, page):
    expect(page.locator("html")).to_have_attribute("lang", "zh-CN")
    link = page.locator("article").get_by_role("link", name="Apache-2.0").evaluate("link => link.href")
    assert page.request.get(link).body() == (ROOT / "LICENSE").read_bytes()
