"""What the stand-in has a model of, against what docs/node.md says."""

import re

import pytest

from cuconform.api.catalogue import catalogue
from cuconform.api.device import recorded_device
from cuconform.api.names import RESOLVERS, family_of, plain_form
from cuconform.api.profile import shipped_profile
from cuconform.build.elf import read_library
from cuconform.build.shim import shim
from cuconform.files import SHIM

PAGE = SHIM.parent / "docs/node.md"


def models():
    functions = read_library(shim().folder / "libcuconform_standin.so").functions
    return {name.removeprefix("standin_") for name in functions} | set(RESOLVERS)


def driver_entries():
    own, names = models(), shipped_profile("580").entry_points
    modelled = {name for name in names if {name, plain_form(name)} & own}
    return modelled, names - modelled


def nvml_entries():
    """Those with a model or a static answer, and those whose captured answer is one reading of something that moves."""
    own, captured = models() & set(shipped_profile("580").nvml), set(recorded_device().nvml)
    frozen = {name for name in captured - own if catalogue().entry(name).meaning.varies}
    frozen.add("nvmlDeviceGetTemperatureV")
    return (own | captured) - frozen, frozen


@pytest.mark.nightly
def test_the_page_gives_the_true_counts():
    (driver, _), (nvml, frozen) = driver_entries(), nvml_entries()
    runtime = {
        n for n, e in catalogue().entries.items() if e.library == "runtime" and {n, plain_form(n)} & models()
    }
    assert len(driver) >= 550
    assert len(nvml) >= 160
    for count in (
        f"{len(driver)} of 674",
        f"{len(nvml)} of 404",
        f"Another {len(frozen)}",
        f"| {len(runtime)} of",
    ):
        assert count in PAGE.read_text()


def test_the_page_lists_every_driver_family_with_no_model_and_no_other():
    section = PAGE.read_text().partition("## What has no model")[2].partition("\n## ")[0]
    patterns = [re.compile(text.replace("*", r"\w*")) for text in re.findall(r"`(cu[A-Z*][\w*]*)`", section)]
    modelled, missing = driver_entries()
    assert {name for name in missing if not any(p.fullmatch(family_of(name)) for p in patterns)} == set()
    assert {name for name in modelled if any(p.fullmatch(family_of(name)) for p in patterns)} == set()
