"""Fixtures that open a report in a headless browser. They also fail on a console error, a dialog or a request."""

import shutil

import pytest

from cuconform.build.samples import sample_hook
from cuconform.results import store
from cuconform.results.folder import clear
from cuconform.results.model import Check, Detail, Fact, Measure, Verdict
from saved_runs import bypassed, cell, command, misled, passed, save

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
PROGRAMS = {
    "chromium": shutil.which("chromium") or shutil.which("chromium-browser"),
    "firefox": shutil.which("firefox-esr") or shutil.which("firefox"),
}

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
def browser(request):
    name = getattr(request, "param", "chromium")
    if not PROGRAMS[name]:
        pytest.skip(f"{name} is not on PATH")
    with playwright.sync_playwright() as driver:
        channel = {"channel": "moz-firefox"} if name == "firefox" else {}
        yield getattr(driver, name).launch(executable_path=PROGRAMS[name], **channel)


@pytest.fixture
def show(browser, tmp_path):
    context, problems, file = browser.new_context(), [], tmp_path / "page.html"

    def opened(*arguments, address=""):
        arguments = arguments or [
            save(tmp_path / "run", *CELLS, bench=[Measure("launch", "gpu", 1500, 3000, 2, 1.9, 2.1)])
        ]
        assert command("report", *arguments, "--html", file).status == 0
        page = context.new_page()
        page.set_default_timeout(15_000)
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", lambda error: problems.append(error))
        page.on("dialog", lambda dialog: problems.append(dialog.message) or dialog.dismiss())
        page.on(
            "request",
            lambda request: request.url.startswith((file.as_uri(), "data:")) or problems.append(request.url),
        )
        page.goto(file.as_uri() + address)
        page.wait_for_selector("body[data-ready]")
        return page

    yield opened
    context.close()
    assert problems == []


@pytest.fixture
def show_run(show, run_hook, tmp_path):
    def opened(name, address="", **selection):
        results = run_hook(sample_hook("flawed", name), **selection)
        store.save_run(folder := clear(tmp_path / "real"), results.run)
        store.save_results(folder, results)
        return show(folder, address=address)

    return opened
