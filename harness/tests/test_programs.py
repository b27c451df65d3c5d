"""The sweep and the recordings are programs too: their text gives the same script, and a case can use their lines."""

from cuconform.files import SUITES
from cuconform.program.exact import Exact
from cuconform.program.model import Program
from cuconform.program.recorded.pieces import Pieces
from cuconform.program.sweep import calls_of
from cuconform.program.sweep.writer import Writer
from cuconform.program.text import changed
from cuconform.runner.selection import one_driver
from cuconform.scripts.encode import encode
from cuconform.situation import ORDINARY
from small_hooks import manifest, with_moods
from test_calls_cases import suite


def assert_text_is_whole(programs, driver):
    def script_of(programs):
        exact = Exact(guards=True)
        for program in programs:
            exact.add(program)
        return encode(exact.script, driver.names)

    assert script_of([changed(program, program.body, ORDINARY) for program in programs]) == script_of(
        programs
    )


def test_the_sweep_can_be_written_as_text_and_read_again(tmp_path):
    driver = one_driver("450", None)
    (writer := Writer(driver, "driver", calls_of(driver.names, "driver"))).save(tmp_path)
    assert len(writer.programs) > 1000
    assert_text_is_whole(writer.programs, driver)


def test_so_can_a_recording():
    driver = one_driver("580", None)
    paths = sorted(path for path in (SUITES / "recordings").rglob("*.cucorec"))[::25]
    assert len(paths) > 5
    for path in paths:
        body = tuple(line for piece in Pieces(path, frozenset(driver.names), False) for line in piece.whole)
        assert_text_is_whole([Program("", body, "")], driver)


def test_a_replayed_step_fails_if_the_runtime_could_not_have_started(run_hook, tmp_path):
    hook = manifest(tmp_path, with_moods("lodger"), environment={"MOOD": "knows-no-device"})
    results = run_hook(hook, keyword="memory.pitch[13.0-static-legacy")
    outcomes = {
        c.step: c.finding for c in results.cells[0].checks if not c.subject and c.step.startswith("malloc")
    }
    assert (len(outcomes), set(outcomes.values())) == (3, {"diverged.refused"})


def test_a_case_can_find_a_function_itself(run_hook, tmp_path):
    text = """== Mine
library = find("libcuda.so.1")
count = find("cuDeviceGetCount", "dlsym", library)
cuDeviceGetCount(_, via=count)
"""
    for mood, status in (("", 0), ("unwritten", 1)):
        hook = manifest(tmp_path, with_moods("lodger"), environment={"MOOD": mood})
        assert run_hook(hook, suites=suite(tmp_path, text)).status == status
