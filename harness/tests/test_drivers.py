"""The catalogue, the shipped profiles, and a driver that is newer than both."""

import json

import pytest

from cuconform.api.catalogue import catalogue
from cuconform.api.layout import layout_of
from cuconform.api.profile import NO_STATUS, PROFILES, UNTOUCHED, load_profile, shipped_names, shipped_profile
from cuconform.errors import CannotJudge
from user_programs import build

V1, V2 = "cuGetProcAddress", "cuGetProcAddress_v2"


def test_each_profile_has_its_drivers_entry_points_and_the_catalogue_has_them_all():
    counts = {name: len(shipped_profile(name).entry_points) for name in shipped_names()}
    assert counts == {
        "418": 417,
        "450": 452,
        "460": 500,
        "470": 524,
        "525": 575,
        "535": 592,
        "550": 628,
        "575": 656,
        "580": 674,
        "590": 685,
        "595": 702,
    }
    assert all(shipped_profile(name).entry_points <= catalogue().entries.keys() for name in counts)
    assert catalogue().entries["cuEGLApiInit"].params is None


@pytest.mark.parametrize(
    ("driver", "query", "answer"),
    [
        ("470", (V1, "cuMemAllocPitch", 2000, 0), (0, "cuMemAllocPitch", NO_STATUS)),
        ("470", (V1, "cuMemAllocPitch", 3020, 0), (0, "cuMemAllocPitch_v2", NO_STATUS)),
        ("535", (V2, "cuCtxCreate", 12050, 0), (0, "cuCtxCreate_v3", 0)),
        ("575", (V2, "cuCtxCreate", 12050, 0), (0, "cuCtxCreate_v4", 0)),
        ("580", (V2, "cuMemcpyHtoD", 3020, 2), (0, "", 2)),
        ("580", (V2, "cuMemcpyHtoD", 7000, 2), (0, "cuMemcpyHtoD_v2_ptds", 0)),
        ("580", (V2, "cuMemAlloc_v2", 13000, 0), (0, "", 1)),
        ("580", (V1, "cuMemAlloc_v2", 13000, 0), (500, UNTOUCHED, NO_STATUS)),
        ("575", (V2, "cuInit", 99000, 0), (0, "cuInit", 0)),
        ("580", (V2, "cuInit", 99000, 0), (1, UNTOUCHED, NO_STATUS)),
    ],
)
def test_profiles_answer_as_the_real_drivers_do(driver, query, answer):
    assert shipped_profile(driver).resolve(*query) == answer


def test_arguments_lie_where_the_calling_convention_puts_them():
    def words(name):
        return [argument.word for argument in layout_of(name).arguments]

    assert words("cuLaunchKernel") == [0, 1, 2, 3, 4, 5, 10, 11, 12, 13, 14]
    assert words("cuIpcOpenMemHandle_v2") == [0, 10, 1]  # a 64-byte struct by value
    assert words("cuTexRefSetMipmapLevelClamp") == [0, 6, 7]  # two floats


def test_a_newer_driver_is_profiled_and_its_unknown_functions_are_checked(tmp_path, cli, run_hook):
    library = build(tmp_path, "future_driver", "-shared", "-Wl,-Bsymbolic")
    done = cli("profile", library, "-o", "future.json", "--verify", "3000")
    assert done.returncode == 0, done.stdout + done.stderr
    profile = load_profile(tmp_path / "future.json")
    assert [profile.resolve(V1, "cuFuture", v, 0).entry for v in (13056, 13057, 14000)] == [
        "",
        "cuFuture",
        "cuFuture_v2",
    ]
    assert profile.data == {"cudbgSomething": 12}
    [cell] = run_hook(drivers=[str(library)], keyword="sweep.lookups", entries=["cuFuture"]).cells
    assert ("cuFuture_v2", "dlsym", "unclaimed") in {check[1:4] for check in cell.checks}


def test_what_is_not_a_driver_is_refused(tmp_path, cli):
    done = cli("profile", build(tmp_path, "view", "-shared"))
    assert (done.returncode, "not a CUDA driver" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"format": 2}, "profile format 2"),
        ({"functions": ["a b"]}, "not a symbol's name"),
        ({"shapes": []}, "do not match"),
    ],
)
def test_a_damaged_profile_is_refused(tmp_path, change, complaint):
    (tmp_path / "bad.json").write_text(json.dumps(json.loads((PROFILES / "470.json").read_text()) | change))
    with pytest.raises(CannotJudge, match=complaint):
        load_profile(tmp_path / "bad.json")
