"""The page in headless Chromium. Every test also fails on a console error, a dialog or a request."""

import random
import shutil

import pytest

from cuconform.render.text import printable
from cuconform.results.model import Check, Detail, Fact, Measure, Verdict
from saved_runs import HOSTILE, bypassed, cell, command, misled, passed, save

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")

ESCAPE = Check(
    "array",
    "",
    "quota",
    Verdict.BYPASSED,
    Detail("quota-escape", "error", "refused", "granted", ("cuArrayCreate_v2",)),
)
CELLS = (
    cell(passed(), misled(), output="hook: started\n"),
    cell(passed(), driver="535"),
    cell(bypassed("cuLaunchKernel", severity="warning"), case="launch.paths", driver="535"),
    cell(ESCAPE, case="quota.paths", facts=[Fact("quota", "array", "granted")]),
    cell(
        passed(),
        case="memory.heap",
        driver="gpu-580",
        evidence="gpu",
        facts=[Fact("blind-spot", "heap", "took memory", 8 << 20)],
    ),
)


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def show(browser, tmp_path):
    context, problems, file = browser.new_context(), [], tmp_path / "page.html"

    def opened(*arguments, address=""):
        arguments = arguments or [
            save(tmp_path / "run", *CELLS, bench=[Measure("launch", "gpu", 1500, 3000, 2, 1.9, 2.1)])
        ]
        assert command("report", *arguments, "--html", file).status == 0
        page = context.new_page()
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error))
        page.on("dialog", lambda dialog: problems.append(dialog.message) or dialog.dismiss())
        page.on("request", lambda request: request.url == file.as_uri() or problems.append(request.url))
        page.goto(file.as_uri() + address)
        page.wait_for_selector("body[data-ready]")
        return page

    yield opened
    context.close()
    assert problems == []


def test_the_first_screen_has_the_verdict_the_evidence_and_what_to_fix(show):
    page = show()
    expect(page.locator("h1")).to_contain_text("libhook.so does not conform")
    expect(page.locator(".ground > span")).to_have_text(["1 cell", "4 cells", "none"])
    expect(page.locator("#evidence")).to_be_in_viewport(ratio=1)
    expect(page.locator(".first").first).to_be_in_viewport(ratio=1)
    expect(page.locator("#matrix thead small")).to_have_text(["stand-in", "stand-in", "GPU"])


def test_a_finding_is_followed_to_its_trace_and_back(show):
    page = show()
    page.fill("#search", "another version")
    page.click(".finding:visible summary")
    page.click(".finding:visible .examples a")
    panel = page.locator("dialog")
    expect(panel).to_contain_text("What memory.pitch requires.")
    expect(panel.locator(".pair > div")).to_contain_text(
        ["it leads to cuMemAllocPitch", "cuMemAllocPitch_v2"]
    )
    marked = ["driver: cuMemAllocPitch(Height=16) = 0", "driver: cuMemAllocPitch_v2(Height=16) = 0"]
    expect(panel.locator(".first-difference td")).to_have_text(marked)
    expect(panel.locator("pre")).to_have_text("hook: started")
    page.go_back()
    expect(panel).to_be_hidden()


def test_a_command_is_copied(show):
    page = show(address="#finding=wrong-entry.wrong-version")
    page.click(".finding[open] .copy")
    expect(page.locator(".finding[open] .copy")).to_have_text("Copied")
    page.focus("#search")
    page.keyboard.press("Control+V")
    expect(page.locator("#search")).to_have_value(
        "cuconform run --hook libhook.so --driver 580 -k 'memory.pitch[linked-580]'"
    )


def test_filters_narrow_the_findings_the_matrix_and_the_map(show):
    page = show()
    status = page.locator("#status")
    expect(status).to_have_text("3 findings, 5 cells, 3 entry points")
    page.select_option("#show", label="Errors")
    expect(status).to_have_text("2 findings, 2 cells, 1 entry point")
    page.select_option("#driver", "535")
    expect(page.locator(".nothing:visible")).to_have_count(3)
    page.select_option("#show", label="Everything")
    page.fill("#search", "culaunchkernel")
    expect(page.locator(".finding:visible")).to_contain_text(["does not export"])
    expect(page.locator("#matrix tbody:visible")).to_contain_text(["launch.paths"])
    expect(page.locator("#map th.mono")).to_have_text(["cuLaunchKernel"])


def test_a_link_shows_a_finding_that_a_filter_hid(show):
    page = show()
    page.fill("#search", "no such thing")
    page.click(".first a >> nth=0")
    expect(page.locator(".finding[open]")).to_be_in_viewport()


def test_the_keyboard_reaches_a_cell_and_returns_to_it(show):
    page = show()
    page.keyboard.press("/")
    expect(page.locator("#search")).to_be_focused()
    page.focus(".finding:last-of-type summary")
    for key in ("Tab", "ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("dialog h2")).to_have_text("memory.pitch[linked-580]")
    page.keyboard.press("Escape")
    expect(page.get_by_label("memory.pitch[linked-580]: error")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("dialog")).to_be_visible()


def test_the_map_leads_to_an_entry_points_checks(show):
    page = show()
    page.get_by_label("cuMemAlloc_v2 by lazy: pass").click()
    expect(page.locator(".checks tr")).to_have_count(3)
    page.click(".checks a:has-text('linked-535')")
    expect(page.locator("dialog h2")).to_have_text("memory.pitch[linked-535]")


def test_a_large_cell_is_paged_and_can_be_narrowed(show, tmp_path):
    page = show(save(tmp_path / "run", cell(*(passed(f"cuThing{n}") for n in range(150)), bypassed())))
    page.click("#matrix a.sign")
    rows = page.locator(".checks tr")
    expect(rows).to_have_count(100)
    expect(rows.first).to_contain_text("bypassed")
    page.get_by_text("Show more").click()
    expect(rows).to_have_count(151)
    page.fill("dialog input", "thing149")
    expect(rows).to_have_count(1)


def test_quota_blind_spots_and_cost(show):
    page = show()
    expect(page.locator("#blind-spots tbody")).to_contain_text("8.0 MiB")
    expect(page.locator("#cost tbody td")).to_contain_text(["1.5 µs", "3.0 µs", "1.90 to 2.10"])
    page.click("#quota a:has-text('granted')")
    expect(page.locator("dialog .pair > div")).to_contain_text(["refused", "granted"])


def test_dark_follows_the_system_and_the_switch(show):
    page = show()

    def is_dark():
        return page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0] < 128")

    assert not is_dark()
    page.emulate_media(color_scheme="dark")
    assert is_dark()
    page.click("#theme")
    assert not is_dark()


def test_changes_and_comparison_come_before_the_findings(show, tmp_path):
    old, new = save(tmp_path / "old", cell(bypassed())), save(tmp_path / "new", cell(passed(), misled()))
    command("gate", old, "--baseline", tmp_path / "b.yaml", "--update")
    page = show(old, new, "--baseline", tmp_path / "b.yaml")
    expect(page.locator("section > h2")).to_contain_text(["Changes", "Runs compared", "Findings"])
    expect(page.locator(".changes li > b")).to_have_text(["regression", "stale", "fixed", "new"])
    expect(page.locator("#comparison tr:has-text('not-exported') td")).to_contain_text(
        ["1 check", "not found"]
    )


def test_hostile_text_stays_text(show, tmp_path):
    hostile = cell(bypassed(HOSTILE, hooked=(HOSTILE,)), driver=HOSTILE, output=HOSTILE)
    page = show(save(tmp_path / "run", hostile, hook=HOSTILE, hook_arguments=["--hook", HOSTILE]))
    assert printable(HOSTILE) in page.text_content("h1")
    page.click(".finding summary")
    page.click(".examples a")
    assert page.text_content("dialog pre") == page.text_content(".calls td + td") == printable(HOSTILE)
    expect(page.locator("img")).to_have_count(0)


def test_a_hook_that_floods_its_output_gives_a_small_page(show, tmp_path):
    noise = random.Random(0)
    cells = [
        cell(bypassed(), driver=str(n), output=f"first {noise.randbytes(20_000).hex()} last")
        for n in range(400)
    ]
    page = show(save(tmp_path / "run", *cells), address="#cell=memory.pitch[linked-7]&driver=7")
    assert (tmp_path / "page.html").stat().st_size < 5_000_000
    output = page.text_content("dialog pre")
    assert output.startswith("first") and output.endswith("last") and "characters left out" in output
