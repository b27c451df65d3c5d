"""What the page answers, in Chromium and in Firefox: promises, the memory limit, filters and comparisons."""

# ruff: noqa: F811
import re
from pathlib import Path

import pytest

from browsers import PROGRAMS, browser, expect, show, show_run  # noqa: F401
from cuconform.results.model import Check, Detail, Fact, Verdict
from saved_runs import bypassed, cell, misled, passed, save

pytestmark = pytest.mark.parametrize("browser", PROGRAMS, indirect=True)
GPU_RUN = Path(__file__).with_name("gpu-run")


def test_the_first_screen_answers_each_promise(show):
    page = show()
    expect(page.locator(".promise p")).to_contain_text(
        ["1 error: Calls of cuMemAllocPitch", "no errors", "1 error", "not tested"]
    )
    assert page.evaluate("document.querySelector('#promises').getBoundingClientRect().bottom < innerHeight")
    expect(page.locator(".promise code")).to_have_text("compute_limit")
    assert "`" not in page.inner_text("main")


def test_a_gpu_run_is_shown_as_one(show):
    page = show(GPU_RUN)
    expect(page.locator("#evidence")).to_contain_text("Real programs on a real driver and device")
    expect(page.locator("#matrix thead small")).to_have_text(["stand-in", "GPU"])
    page.select_option("#driver", "gpu-580")
    page.locator("#functions a:visible").first.click()
    expect(page.locator("dialog h2")).to_contain_text("-gpu]")


def test_the_memory_limit_by_function_and_driver(show, tmp_path):
    def paths(driver):
        plain = Check("plain", "", "quota", Verdict.PASS, Detail(entries=("cuMemAlloc_v2",)))
        code = Detail("refusal-code", "error", entries=("cuMemAllocAsync",))
        escape = Detail("quota-escape", "error", entries=("cuArrayCreate_v2",))
        checks = (
            plain,
            Check("async", "", "quota", Verdict.DIVERGED, code),
            Check("array", "", "quota", Verdict.BYPASSED, escape),
        )
        facts = [Fact("quota", step, "", code) for step, code in (("plain", 2), ("async", -1), ("array", 0))]
        return cell(*checks, case="quota.paths", driver=driver, facts=facts)

    page = show(save(tmp_path / "run", paths("535"), paths("580"), cell(passed(), case="quota.sum")))

    def row(function):
        return page.locator(f"#quota tr:visible:has(th:text-is('{function}'))")

    expect(row("cuMemAlloc")).to_contain_text(["held", "not tested"])
    expect(row("cuMemAllocAsync")).to_contain_text("held: but the refusal has the code -1")
    expect(row("cuArrayCreate")).to_contain_text("escaped")
    expect(row("cuMemCreate")).to_contain_text("not tested")
    page.select_option("#driver", "535")
    expect(row("cuMemAlloc")).to_contain_text(["not tested"])
    page.fill("#search", "cudaMallocArray")
    expect(page.locator("#quota tr:visible th[scope=row]").first).to_contain_text("cuArray")


def test_a_limit_has_not_held_on_a_driver_that_the_failing_case_never_ran_on(show, tmp_path):
    plain = Check("plain", "", "quota", Verdict.PASS, Detail(entries=("cuMemAlloc_v2",)))
    over = Check(
        "race", "", "room", Verdict.DIVERGED, Detail("over-limit", "error", entries=("cuMemAlloc_v2",))
    )
    cells = [cell(over, case="sharing.race"), cell(passed(), case="sharing.race", driver="550")]
    for driver in ("535", "550", "580"):
        cells.append(cell(plain, case="quota.paths", driver=driver, facts=[Fact("quota", "plain", "", 2)]))
        cells.append(cell(passed(), case="quota.sum", driver=driver))
    rows = show(save(tmp_path / "run", *cells)).locator("#quota tr:has(th:text-is('cuMemAlloc'))")
    for word, driver in (("escaped", "580"), ("held", "550"), ("sharing.race did not run here", "535")):
        expect(rows.filter(has_text=word).locator("td").nth(1)).to_have_text(driver)


def test_a_comparison_says_what_never_ran_and_has_differences_first(show, tmp_path):
    old = save(tmp_path / "old", cell(misled()), cell(bypassed(), case="calls.odd"))
    page = show(old, save(tmp_path / "new", cell(misled())))
    expect(page.locator("#comparison .group")).to_have_text(
        ["Findings that differ", "Cases that differ", "Findings that are alike", "Cases that are alike"]
    )
    expect(page.locator("#comparison tr:has-text('not-exported') td")).to_contain_text(
        ["1 check", "not tested"]
    )


def test_the_driver_filter_reaches_every_table(show_run):
    keyword = "memory.pitch[13.0-shared-legacy or memory.pitch[12.4-shared-legacy or clients.cupy-13"
    page = show_run("flag-ignored", drivers=["550", "580"], keyword=keyword)
    toolkits = page.locator("#functions .answered:visible:has(th:text-is('cudaMallocPitch')) td a:visible")
    expect(toolkits).to_have_text(["12.4", "13.0"])
    page.select_option("#driver", "550")
    expect(toolkits).to_have_text(["12.4"])
    expect(page.locator("#programs .answered:visible")).to_contain_text(["not run"])
    toolkits.click()
    expect(page.locator("dialog h2")).to_have_text("memory.pitch[12.4-shared-legacy-550]")


def test_compute_states_its_tolerance_and_follows_the_driver(show, tmp_path):
    shares = [Fact("share", "", "", 300), *(Fact("share", "malloc", str(n), 310) for n in range(1, 5))]
    page = show(save(tmp_path / "run", cell(passed("", ""), facts=shares), cell(passed(), driver="535")))
    expect(page.locator("#compute")).to_contain_text("passes with 15% to 40%")
    page.select_option("#driver", "535")
    expect(page.locator("#compute .nothing")).to_be_visible()


def test_search_ignores_labels_counts_its_matches_and_folds_again(show_run):
    page = show_run(
        "flag-ignored", keyword="launch.runtime[12.9-shared-per-thread or memory.pitch[12.9-shared"
    )
    page.fill("#search", "evidence")
    expect(page.locator("#status")).to_contain_text("Matching: 0 findings")
    page.fill("#search", "cudaLaunchKernel")
    expect(page.locator("#status")).to_contain_text("Matching: 1 finding")
    assert page.evaluate("document.querySelector('#other-functions').open")
    boxes = "[...document.querySelectorAll('#functions .scroll')]"
    assert page.evaluate(f"innerWidth == 1280 && {boxes}.every(box => box.scrollWidth <= box.clientWidth)")
    page.fill("#search", "")
    assert not page.evaluate("document.querySelector('#other-functions').open")


def test_the_top_bar_and_back_keep_the_filter_in_the_address(show):
    page = show()
    page.fill("#search", "version")
    page.click("nav a:text-is('Matrix')")
    expect(page).to_have_url(re.compile("#section=matrix&search=version$"))
    page.evaluate("history.back()")
    expect(page).to_have_url(re.compile("#search=version$"))
    expect(page.locator(".finding:visible")).to_have_count(1)


def test_no_link_of_the_top_bar_is_cut_off(show):
    page = show()
    page.set_viewport_size({"width": 1024, "height": 720})
    assert page.locator("nav").evaluate("bar => bar.scrollWidth <= bar.clientWidth")


def test_the_mark_is_on_the_judged_call_and_not_on_an_earlier_difference(show, tmp_path):
    control, hooked = (
        ("cuInit(Flags=0) = 0", "cuMemFree_v2(dptr=*) = 0"),
        ("cuInit(Flags=1) = 0", "cuMemFree_v2(dptr=*) = 1"),
    )
    check = bypassed("cuMemFree_v2", control=control, hooked=hooked, judged_line=2)
    page = show(save(tmp_path / "run", cell(check)), address="#cell=memory.pitch[linked-580]&driver=580")
    expect(page.locator(".first-difference td")).to_have_text([control[1], hooked[1]])


def test_other_reasons_are_never_the_largest_part_of_what_was_not_tested(show, tmp_path):
    skipped = [
        Check(f"s{n}", "", "", Verdict.UNSUPPORTED, Detail(actual=f"reason {n // 2}")) for n in range(12)
    ]
    page = show(save(tmp_path / "run", cell(passed(), *skipped)))
    assert "other reasons" not in page.inner_text("#untested")
    expect(page.locator("#summary .legend")).to_contain_text("13 checks in 1 cell")
