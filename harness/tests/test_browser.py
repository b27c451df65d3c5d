"""The page in headless Chromium."""

# ruff: noqa: F811
import random

from browsers import browser, expect, show, show_run  # noqa: F401
from cuconform.render.text import printable
from cuconform.results.model import Check, Detail, Fact, Stack, Verdict, Where
from saved_runs import HOSTILE, bypassed, cell, command, misled, passed, save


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
        "cuconform run --hook libhook.so --finding wrong-entry.wrong-version"
    )


def test_filters_narrow_the_findings_the_matrix_and_the_map(show):
    page = show()
    status = page.locator("#status")
    expect(status).to_be_hidden()
    page.select_option("#show", label="Errors")
    expect(status).to_have_text("Matching: 2 findings, 2 cells, 1 entry point")
    page.select_option("#driver", "535")
    expect(page.locator(".nothing:visible")).to_have_count(4)
    page.select_option("#show", label="Everything")
    page.fill("#search", "culaunchkernel")
    expect(page.locator(".finding:visible")).to_contain_text(["is not exported"])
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
    page.focus("#matrix p a")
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
    page.click("#quota a:text-is('580')")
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
    expect(page.locator(".changes li > b")).to_have_text(["regression", "fixed"])
    expect(page.locator("#changes")).to_contain_text(f"The baseline is {tmp_path}/b.yaml.")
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


def test_the_table_says_where_each_function_led_and_search_finds_it(show_run):
    cells = (
        "(memory.pitch[12.9 or symbols.copies[12.9 or textures.objects[12.9 or device-new[12.9) and shared"
    )
    page = show_run("flag-ignored", keyword=f"({cells}) or clients.cupy-12")
    topics = ["Pitched memory", "Symbol copies", "Texture objects", "Device-side new"]
    expect(page.locator("#functions .topic")).to_have_text(topics)
    expect(page.locator("#functions .answered").first.locator("th, td")).to_have_text(
        ["cudaMallocPitch", "12.9", "both", "cuMemAllocPitch_v2", "the same", "✓ yes"]
    )
    expect(page.locator("#programs tbody th")).to_have_text(["cupy-12"])
    page.fill("#search", "cudaLaunchKernel")
    expect(page.locator("#functions tr:visible:has(.error) td")).to_contain_text(
        ["12.9", "per-thread", "cuLaunchKernel_ptsz", "cuLaunchKernel", "called another entry point"]
    )
    for words in ("cudaLaunchKernel", "texture objects"):
        page.fill("#search", words)
        expect(page.locator(".finding:visible")).to_contain_text(["wrong-entry.flag-ignored"])


def test_a_real_program_has_its_row_and_search_finds_what_it_meets(show, tmp_path):
    torch = cell(passed("cuInit"), bypassed(), case="clients.some", evidence="replay", program="pytorch")
    page = show(save(tmp_path / "run", torch, cell(misled())))
    row = ["pytorch", "error", "1 of 2", "Replay", "bypassed.not-exported"]
    expect(page.locator("#programs tbody tr > *")).to_contain_text(row)
    page.fill("#search", "PyTorch")
    expect(page.locator(".finding:visible")).to_contain_text(["bypassed.not-exported"])
    expect(page.locator(".finding:visible")).to_have_count(1)


def test_a_path_whose_sum_escapes_is_not_shown_as_held(show_run):
    page = show_run("pitch-uncounted", keyword="quota.sum or quota.paths[resolver")
    expect(page.locator("#quota tr:has(th:text-is('cuMemAlloc')) td").first).to_have_text("✓ held")
    expect(page.locator("#quota tr:has(th:text-is('cuMemAllocPitch')) td").first).to_contain_text("escaped")


def test_a_lookup_has_both_answers_side_by_side(show_run):
    page = show_run("failure-status", entries=["cuMemAlloc"])
    page.click(".finding > summary")
    page.click(".finding[open] .examples a")
    control, hooked = page.locator(".calls .first-difference td").all_text_contents()
    assert " → " in control and control != hooked


def test_a_count_has_its_timeline(show_run):
    page = show_run("virtual-uncounted", "#finding=bypassed.quota-escape", keyword="quota.paths[resolver")
    expect(page.locator(".finding[open] .timeline")).to_contain_text("cuMemCreate(3,072 MiB, on device 0)")


def test_a_crash_has_its_line_its_stack_and_its_words(show, tmp_path):
    frames = (Where("count", "hook.c", 12), Where("cuMemAlloc_v2", "hook.c", 40))
    detail = Detail(
        "crash", "error", "it returns", "it died", where=frames, stacks=(Stack("its thread", frames),)
    )
    page = show(
        save(tmp_path / "run", cell(Check("malloc", "cuMemAlloc_v2", "lazy", Verdict.CRASHED, detail)))
    )
    expect(page.locator(".first")).to_contain_text("In count (hook.c:12)")
    page.click(".first a")
    expect(page.locator(".stack p")).to_have_text(["count (hook.c:12)", "cuMemAlloc_v2 (hook.c:40)"])
    page.click(".examples a")
    expect(page.locator("dialog .check small")).to_contain_text(
        "died with the hook, and not without it. Route: linked"
    )


def test_marks_routes_and_counts_have_labels(show):
    page = show()
    expect(page.locator(".lede")).to_have_text("2 errors, 1 warning.")
    expect(page.locator("#matrix .variants").first).to_have_text("linked")
    expect(page.locator("#map thead")).to_contain_text("lazylinked, bound at the first call")
    expect(page.locator("#words")).to_contain_text("static-per-thread")


def test_the_address_follows_the_open_finding_and_the_filters(show):
    page = show()
    page.fill("#search", "version")
    page.select_option("#driver", "580")
    page.click(".finding:visible > summary")
    address = "#finding=wrong-entry.wrong-version&search=version&on=580"
    page.wait_for_url(f"**/page.html{address}")
    page.reload()
    expect(page.locator(".finding[open]")).to_be_in_viewport()
    expect(page.locator(".finding:visible")).to_have_count(1)
    expect(page.locator("#driver")).to_have_value("580")
    page.click(".finding[open] > summary")
    page.wait_for_url("**/page.html#search=version&on=580")


def test_a_link_to_something_absent_says_so(show):
    page = show()
    absent = {
        "finding=<b>gone": "finding <b>gone", "cell=a&driver=1": "cell a on driver 1", "on=999": "driver 999",
        "entry=cuInit&route=now": "check of cuInit by now", "programs": "section programs",
    }  # fmt: skip
    for address, words in absent.items():
        page.evaluate("address => location.hash = address", address)
        expect(page.locator("#absent")).to_contain_text(f"This run has no {words}.")
        expect(page.locator("#absent")).to_be_in_viewport()


def test_an_unfinished_run_says_on_its_first_screen_what_was_not_tested(show, tmp_path):
    cells = [cell(passed(), case="calls.basics")]
    more = {"planned": [cells[0].id, "calls.odd[linked-580]"], "cases": ["calls.basics", "loader.caller"]}
    page = show(save(tmp_path / "run", *cells, finished=False, **more))
    expect(page.locator("#summary .notice")).to_contain_text("Missing: calls.odd[linked-580]")
    expect(page.locator("#untested li")).to_contain_text(["on a GPU", "no memory or compute limit", "loader"])
    expect(page.locator("#promises")).to_be_in_viewport(ratio=1)


def test_a_waiver_is_shown_with_its_finding(show, tmp_path):
    run, baseline = save(tmp_path / "run", cell(passed("cuInit"), bypassed())), tmp_path / "b.yaml"
    command("gate", run, "--baseline", baseline, "--update")
    baseline.write_text(
        baseline.read_text().replace("reason: ''", "reason: Nobody links it.\n    expires: 2999-01-01")
    )
    page = show(run, "--baseline", baseline, address="#finding=bypassed.not-exported")
    expect(page.locator(".finding[open]")).to_contain_text("Nobody links it. (until 2999-01-01)")
    expect(page.locator(".lede")).to_contain_text("b.yaml passes")


def test_each_share_has_a_chart_that_can_be_seen(show, tmp_path):
    shares = [Fact("share", "", "", 300), *(Fact("share", "malloc", str(n), 310) for n in range(1, 5))]
    page = show(save(tmp_path / "run", cell(passed("", ""), facts=shares)), address="#compute")
    expect(page.locator("#compute polygon")).to_be_in_viewport(ratio=0.9)


def test_on_a_phone_close_and_copy_stay_in_reach(show, tmp_path):
    checks = (passed(f"cuThing{'Long' * 9}{n}") for n in range(90))
    page = show(save(tmp_path / "run", cell(*checks, misled()), hook_arguments=["--hook", "long/" * 30]))
    page.set_viewport_size({"width": 360, "height": 640})
    page.click("#matrix a.sign")
    page.locator("dialog .command code").scroll_into_view_if_needed()
    expect(page.locator("dialog .copy")).to_be_in_viewport(ratio=1)
    page.locator(".checks tr").last.scroll_into_view_if_needed()
    expect(page.get_by_role("button", name="Close")).to_be_in_viewport(ratio=1)
    widths = "[document.documentElement, document.querySelector('dialog')].map(each => each.scrollWidth)"
    assert max(page.evaluate(widths)) <= 360
