"""Reading manifests as people write them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cuconform.errors import CannotJudge
from cuconform.inputs.manifest import Allowance, load_manifest

SAMPLE = """\
library: libhook.so
name: Café
environment:
  VERSION: 12.10
  MODE: 007
  DEBUG: no
  EMPTY:
  STATE: ${scratch}/state
claims: [allocate, cuLaunchKernel]
memory_limit: 1.5GiB
gpu: no
allow:
  - {family: cuMemAllocAsync, result: -1}
files:
  /etc/hook.conf:
    text: |
      limit=2
daemon:
  command: sh -c 'exit 0'
  ready: {port: 4000}
"""


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manifest")
    (folder / "libhook.so").touch()

    def load(content):
        (folder / "hook.yaml").write_bytes(content.encode() if isinstance(content, str) else content)
        return load_manifest(folder / "hook.yaml")

    return load


def test_values_mean_what_was_written(load):
    hook = load(SAMPLE)
    assert hook.environment == {
        "VERSION": "12.10", "MODE": "007", "DEBUG": "no", "EMPTY": "", "STATE": "${scratch}/state"
    }  # fmt: skip
    assert (hook.name, hook.memory_limit, hook.gpu) == ("Café", 3 << 29, False)
    assert hook.allow == (Allowance("cuMemAllocAsync", result=-1),)
    assert hook.files[0].text == "limit=2\n"
    assert hook.daemons[0].command[1:] == ("-c", "exit 0")
    assert hook.daemons[0].private_network


@pytest.mark.parametrize(
    "content",
    [
        SAMPLE.encode("utf-8-sig"),
        SAMPLE.encode("utf-16"),
        SAMPLE.replace("  MODE", "\N{NO-BREAK SPACE} MODE"),
        SAMPLE.replace("\n", "\r\n"),
        f"---\n{SAMPLE}...\n",
        SAMPLE.replace("[allocate, cuLaunchKernel]", "allocate, cuLaunchKernel"),
        SAMPLE.replace("1.5GiB", "1536 m"),
        SAMPLE + "driver_names:\n#  - libreal.so\n",
    ],
    ids=["bom", "utf-16", "no-break-space", "crlf", "marks", "claims-as-text", "other-unit", "empty-key"],
)
def test_other_ways_of_saving_it_give_the_same_manifest(load, content):
    assert load(content) == load(SAMPLE)


@pytest.mark.parametrize(("encoding", "line"), [("cp1252", 2), ("utf-16-le", 1), ("utf-32", 1)])
def test_another_encoding_is_refused_with_its_line(load, encoding, line):
    with pytest.raises(CannotJudge, match=rf"hook\.yaml:{line}: .*; save it as UTF-8"):
        load(SAMPLE.encode(encoding))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("library:", "libary:", ":1: unknown key 'libary'; did you mean 'library'?"),
        ("libhook.so", "libhok.so", "does not exist; did you mean 'libhook.so'?"),
        ("libhook.so", "[libhook.so, '']", ":1: library: "),
        ("  ready:", "  redy:", ":20: daemon: unknown key 'redy'; did you mean 'ready'?"),
        ("gpu: no", "gpu: [no]", ":11: gpu: expected true or false, found a list"),
        ("gpu: no", "load: replaced", ":11: load: 'replaced' is not allowed; did you mean 'replace'?"),
        ("gpu: no", "format: 2", ":11: format: 2 is newer"),
        ("gpu: no", "name: again", ":11: name: this key is given twice"),
        ("gpu: no", "accept: [cuMemAloc]", ":11: accept: 'cuMemAloc' is neither a capability nor a family"),
        ("gpu: no", "accept: [{reason: none}]", "family"),
        ("gpu: no", "nvml_library: libabsent.so", ":11: nvml_library: "),
        ("1.5GiB", "lots", ":10: memory_limit: 'lots' is not a size such as 2GiB"),
        ("1.5GiB", "2048", ":10: memory_limit: "),
        ("allocate", "alocate", ":9: claims: 'alocate' is neither a capability nor a family; did you mean"),
        ("result: -1", "argument: size", ":13: allow.argument: cuMemAllocAsync has no parameter 'size'"),
        ("${scratch}", "${scrach}", ":8: environment.STATE: unknown variable ${scrach}; did you mean"),
        ("MODE", "LD_PRELOAD", ":5: environment.LD_PRELOAD: cuconform sets this itself"),
        ("library:", "```yaml\nlibrary:", "take out the Markdown fence"),
        ("gpu: no", "load: REPLACE", "did you mean 'replace'?"),
        ("  MODE", "\tMODE", ":5: not valid YAML"),
        ("/etc/hook.conf", "etc/hook.conf", "'etc/hook.conf' is not an absolute path"),
        ("/etc/hook.conf", "/etc/..", ":15: files./etc/..: the root folder cannot be replaced"),
        ("text: |\n      limit=2", "from: absent", ":16: files./etc/hook.conf.from: "),
        (
            "text: |\n      limit=2",
            "{text: a, folder: true}",
            ":15: files./etc/hook.conf: give exactly one of",
        ),
        ("sh -c", "./server -c", ":19: daemon.command: "),
        ("'exit 0'", "'exit 0", ":19: daemon.command: not a command"),
        ("{port: 4000}", "{}", ":20: daemon.ready: give at least one of file, port, output"),
        (SAMPLE, "# nothing\n", ":1: the file is empty"),
        (SAMPLE, "- library: libhook.so\n", ":1: expected a mapping, found a list"),
        (SAMPLE, "library: " + "[" * 40 + "]" * 40, "nested more than"),
        (SAMPLE, "library: &a [*a]", "expand past the limit"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_is_named_with_its_file_and_line(load, old, new, message):
    with pytest.raises(CannotJudge, match=r"hook\.yaml:\d") as caught:
        load(SAMPLE.replace(old, new))
    assert message in str(caught.value)


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(st.integers(0, len(SAMPLE)), st.integers(0, 30), st.text(" \n:-[]{}&*!|>'\"#$~.0a²\\", max_size=6))
def test_any_damage_gives_a_manifest_or_a_message(load, start, length, filling):
    try:
        assert load(SAMPLE[:start] + filling + SAMPLE[start + length :]).libraries
    except CannotJudge as error:
        assert "hook.yaml" in str(error)
