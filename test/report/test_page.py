"""The page, in Chromium."""

import shutil

import pytest
from report_tools import HEADS, room, save, scored, ticks, walker
from room_tools import ring_rig

from headwise.formats.calibration import write_rig

NAMES = ["</script><b>", "<img src=//x>", "\"'&amp;$x$", "=cmd|calc"]
_QUIET = "--disable-background-networking --disable-component-update --disable-sync --disable-quic"


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (program := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=_QUIET.split())


@pytest.fixture
def visit(browser):
    """Opens a report. It must ask for nothing but itself, and log no error."""
    page, requests, faults = browser.new_page(), [], []
    page.set_default_timeout(120_000)
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", faults.append)
    page.on("console", lambda line: faults.append(line.text))

    def open_report(folder):
        page.goto((folder / "report.html").as_uri())
        return page

    yield open_report
    page.close()
    assert (faults, [url for url in requests if not url.endswith("report.html")]) == ([], [])


def test_names_stay_text(tmp_path, visit):
    times, folder = ticks(10), "<script>alert(\"'$x$'\")"
    run = room(tmp_path / folder, walker(1, times))
    write_rig(run / "heads_rig.yaml", ring_rig(targets=dict.fromkeys(NAMES, (1.0, 1.0, 1.0))))
    looks = [(i / 2, i / 2 + 0.4, 1, name, 0) for i, name in enumerate(NAMES)]
    save(run / "attention.csv", ("start", "end", "id", "target", "mutual"), looks)
    people = [row for y, name in enumerate(NAMES, 1) for row in walker(name, times, y)]
    scored(run, save(tmp_path / "<i>.csv", HEADS, people))
    page = visit(run)
    assert page.inner_text("h1") == folder
    assert "<i>.csv" in page.inner_text("header")
    assert page.locator("b, i, img").count() == 0 and page.locator("script").count() == 1
    assert sorted(page.locator("#attention .legend li").all_inner_texts()) == sorted(NAMES)
    assert set(page.locator(".plan .name").all_text_contents()) == {"1", *NAMES}
    assert all(name in page.inner_text("#plan table") for name in NAMES)


def test_the_slider_and_the_worst_moments_move_both_plans(tmp_path, visit):
    times = ticks(10, 4)
    run = room(tmp_path / "run", walker(1, times) + walker(2, [3.0], y=2))
    other = room(tmp_path / "other", walker(1, times, y=0.2))
    scored(run, save(tmp_path / "truth.csv", HEADS, walker("Ann", times)), compare=other)
    page = visit(run)
    assert "-20.0 cm" in page.locator("#tracking .better").all_inner_texts()

    slider, head = page.locator(".plan input").first, page.locator(".plan .found circle").first
    slider.fill("0")
    start = head.bounding_box()["x"]
    slider.fill("40")
    assert head.bounding_box()["x"] > start + 100
    assert page.locator(".plan output").all_inner_texts() == ["4.00 s"] * 2

    assert "false track 2" in page.inner_text("#plan tbody tr")
    page.click("#plan tbody button")
    assert page.locator(".plan output").all_inner_texts() == ["3.00 s"] * 2
    assert (page.locator(".plan .found").count(), page.locator(".plan .halo").count()) == (3, 1)

    page.click(".plan .controls button")
    page.locator(".plan output", has_text="4.00 s").first.wait_for()
