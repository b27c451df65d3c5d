"""`read_params` and its command, on files written by the tests."""

import json
import os
import struct
import tracemalloc

import pytest
import typer
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from cuconform.cli.params import params
from cuconform.errors import CannotJudge
from cuconform.params import Kernel, Param, limits, read_params
from device_code import PTX_HEAD, WITH_REFERENCES, cubin, elf, entry, fatbin, host, param_record, total_record

MIXED = [(0, 1), (8, 8), (16, 12)]
CUBIN = cubin({"mixed": MIXED, "none": []})
PTX = f"""// A comment with .entry ghost() and a brace {{
{PTX_HEAD}
.file 1 "a//b{{.cu", 17, 4
.global .align 1 .b8 table[2] = {{1, 2}};
.extern .entry external(.param .u32 a);
.func (.param .b32 result) device_function(.param .b32 a) {{ ret; }}
/* .entry ghost() {{ }} */
.visible .entry mixed(
    .param .u8 a, // the first
    .param .f64 b,
    .param .align 4 .b8 c[12]
) .maxntid 32, 1, 1 .pragma "nounroll";
{{
    {{ .param .b32 inner; {{ mov.b64 {{%r1, %r2}}, %rd1; }} /* }} */ }}
    .pragma "}}";
    ret;
}}
.entry none {{ ret; }}
.section .debug_str {{ .b8 0 }}
"""
METHODS = [None, "lz4", "zstd"]
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)


def kernel(name, places, arch="sm_90"):
    return Kernel(name, arch, tuple(Param(*place) for place in places))


EXPECTED = [kernel("mixed", MIXED), kernel("none", [])]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("params") / "input"


@pytest.fixture(scope="module")
def read(path):
    def read(data):
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return read_params(path)

    return read


def patched(data, offset, layout, value):
    return data[:offset] + struct.pack(layout, value) + data[offset + struct.calcsize(layout) :]


def test_a_cubin_lists_only_the_kernels_that_it_defines(read):
    assert read(CUBIN) == EXPECTED
    assert read(cubin({})) == []


@pytest.mark.parametrize(
    ("options", "arch"),
    [
        ({"abi": 7, "flags": 0x320532}, "sm_50"),
        ({"abi": 7, "flags": 0x5A0D5A}, "sm_90a"),
        ({"flags": 0x600640A}, "sm_100a"),
        ({"flags": 0x6007802, "compat": bytes([2, 9, 0, 0, 2, 2, 1, 0])}, "sm_120"),
        ({"flags": 0x6005A04, "compat": bytes([2, 9, 1, 0])}, "sm_90a"),
    ],
)
def test_the_architecture_is_read_in_each_encoding(read, options, arch):
    assert read(cubin({"k": []}, **options))[0].arch == arch


@pytest.mark.parametrize(("flags", "arch"), [(0x100000, "sm_100a"), (0x200000, "sm_100f")])
def test_a_suffix_that_the_cubin_lacks_comes_from_the_fatbin(read, flags, arch):
    assert read(fatbin(entry(cubin({"k": []}, flags=100 << 8), flags=flags)))[0].arch == arch


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("ending", ["", "\0"])
def test_ptx_is_read_as_people_save_it(read, encoding, newline, ending):
    assert read((PTX.replace("\n", newline) + ending).encode(encoding)) == EXPECTED


@pytest.mark.parametrize(
    ("declaration", "place"),
    [
        (".param .align 2 .u64 b", (8, 8)),
        (".param .u32 b[3]", (4, 12)),
        (".param .b8 b[0x10]", (1, 16)),
        (".param .b8 b[010]", (1, 8)),
        (".param .b128 b", (16, 16)),
        (".param.u64.ptr.global.align 64 b", (8, 8)),
    ],
)
def test_ptx_declarations(read, declaration, place):
    assert read(f"{PTX_HEAD}.entry k(.param .u8 a, {declaration}) {{}}") == [kernel("k", [(0, 1), place])]


@pytest.mark.parametrize(
    ("target", "size", "offset"),
    [("sm_61", 64, 64), ("sm_80", 64, 32), ("sm_80", 5000, 64), ("sm_90a", 5000, 48), ("sm_120", 64, 64)],
)
def test_ptx_is_laid_out_as_ptxas_does_for_its_target(read, target, size, offset):
    text = f".version 8.8 .target {target}, debug .entry k(.param .u8 a, .param .align 64 .b8 b[{size}]) {{}}"
    assert read(text) == [kernel("k", [(0, 1), (offset, size)], target)]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("code", [CUBIN, PTX.encode()], ids=["cubin", "ptx"])
def test_a_fatbin_is_unpacked(read, code, method):
    assert read(fatbin(entry(b"link-time code", kind=8), entry(code, method))) == EXPECTED


@pytest.mark.parametrize("section", [b".nv_fatbin", b"__nv_relfatbin", b".rodata"])
@pytest.mark.parametrize("extended", [False, True])
def test_every_fatbin_of_a_host_file_is_read(read, section, extended):
    other = fatbin(entry(cubin({"other": [(0, 4)]}, flags=80 << 8)))
    data = fatbin(entry(CUBIN)) + bytes(5000) + other
    assert read(host(data, section, extended=extended)) == [*EXPECTED, kernel("other", [(0, 4)], "sm_80")]


@pytest.mark.parametrize("shift", [-8, -7, -1, 0])
def test_a_fatbin_among_data_is_found_across_a_search_step_and_past_a_stray_signature(read, shift):
    packed = fatbin(entry(CUBIN))
    assert read(host(packed[:8].ljust(limits.MIB + shift, b"x") + packed + packed[:8], b".data")) == EXPECTED


def test_copies_that_agree_are_listed_once_and_those_that_differ_are_not(read):
    data = fatbin(entry(CUBIN), entry(PTX.encode()), entry(cubin({"mixed": [(0, 4)]})))
    assert read(data) == [*EXPECTED, kernel("mixed", [(0, 4)])]


FAULTS = {
    "byte 0: the file is empty": b"",
    "byte 0: not a cubin, PTX, fatbin or ELF file": b"PK\x03\x04",
    "byte 0: this is a static library": b"!<arch>\n",
    "byte 0: no device code": elf([]),
    "byte 0: truncated or corrupt: the ELF header needs 64 bytes, and 20 are left": CUBIN[:20],
    "byte 4: only 64-bit": patched(CUBIN, 4, "B", 1),
    "byte 40: the ELF file has no section table": patched(CUBIN, 40, "<Q", 0),
    "the cubin has no symbol table": elf([], machine=190),
    "kernel 'none' has no .nv.info section": CUBIN.replace(b".info.none", b".info.gone"),
    "parameter 0 is missing": cubin({"k": param_record(1, 8, 8)}),
    "parameter 0 is described twice": cubin({"k": param_record(0, 0, 8) * 2}),
    "parameter 1 overlaps": cubin({"k": [(0, 8), (4, 8)]}),
    "their total is given as 16": cubin({"k": param_record(0, 0, 8) + total_record(16)}),
    "an attribute runs past its section": cubin({"k": param_record(0, 0, 8)[:-1]}),
    "byte 16: truncated or corrupt: the fatbin needs": fatbin(entry(CUBIN))[:-1],
    "byte 16: an entry's header cannot be": fatbin(patched(entry(CUBIN), 4, "<I", 0)),
    "byte 16: unknown kind of fatbin entry: 3": fatbin(entry(CUBIN, kind=3)),
    "byte 16: expected a fatbin header": fatbin() + b"x" * 16,
    "byte 88: corrupt zstd data": fatbin(patched(entry(CUBIN, "zstd"), 72, "<I", 0)),
    "byte 88: corrupt LZ4 data": fatbin(entry(CUBIN, "lz4", claimed=10)),
    "byte 88: the zstd data does not decompress to the stated 10": fatbin(entry(CUBIN, "zstd", claimed=10)),
    "byte 88: this decompresses to 4294967296 bytes": fatbin(entry(CUBIN, "lz4", claimed=1 << 32)),
    "byte 88: after LZ4 decompression: line 1: expected": fatbin(entry(b"text", "lz4")),
    "byte 88: no cubin or PTX": fatbin(entry(b"link-time code", kind=8)),
    "line 2: expected the .version that PTX starts with, and found '__global__'": "//\n__global__ void k();",
    "line 1: no .target": ".version 8.4 .entry k() {}",
    "line 4: expected ')', and found the end": PTX_HEAD + ".entry k(.param .u8 a",
    "line 4: expected a parameter type with a size": PTX_HEAD + ".entry k(.param .pred a) {}",
    "line 4: alignment 0 is not a power of two": PTX_HEAD + ".entry k(.param .align 0 .b8 a[4]) {}",
    "line 4: truncated or corrupt: this comment": PTX_HEAD + "/* cut",
    "line 5: truncated or corrupt: this '{' is never closed": PTX_HEAD + ".entry k()\n{ {} ret;",
    "line 5: a NUL byte": PTX_HEAD + ".entry k() {\n\0 }",
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_fault_names_the_file_the_place_and_the_cause(read, path, message):
    with pytest.raises(CannotJudge) as raised:
        read(FAULTS[message])
    assert str(raised.value).startswith((f"{path}: byte ", f"{path}: line "))
    assert message in str(raised.value)


def test_what_is_not_a_file_is_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for name, cause in (
        ("pipe", "not a regular file"),
        (".", "not a regular file"),
        ("gone", "No such file"),
    ):
        with pytest.raises(CannotJudge, match=cause):
            read_params(str(tmp_path / name))


RATIOS = {"UNPACKED_RATIO", "ITEMS_PER_BYTE"}


@pytest.mark.parametrize("limit", sorted(set(filter(str.isupper, vars(limits))) - RATIOS - {"MIB"}))
def test_each_limit_holds(read, monkeypatch, limit):
    for ratio in RATIOS:
        monkeypatch.setattr(limits, ratio, 0)
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(CannotJudge, match=r"over (the|its) limit"):
        read(fatbin(entry(CUBIN, "zstd"), entry(PTX.encode())))


def test_memory_does_not_grow_with_the_file(path):
    path.write_bytes(host(fatbin(*[entry(CUBIN + bytes(limits.MIB), "zstd")] * 64)))
    tracemalloc.start()
    kernels = read_params(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert kernels == EXPECTED
    assert peak < 8 * limits.MIB


def run_command(path, data, *options):
    path.write_bytes(data)
    app = typer.Typer()
    app.command()(params)
    return CliRunner().invoke(app, [str(path), *options], catch_exceptions=False).stdout


def test_the_command_prints_the_agreed_json(path):
    assert json.loads(run_command(path, cubin({"k": [(0, 8)], "none": []}), "--json")) == [
        {"name": "k", "arch": "sm_90", "params": [{"offset": 0, "size": 8}]},
        {"name": "none", "arch": "sm_90", "params": []},
    ]
    assert json.loads(run_command(path, cubin({}), "--json")) == []


def test_the_command_groups_architectures_and_keeps_names_as_text(path):
    entries = [entry(cubin({"[red]\x1b[2J": [(0, 8)]}, flags=sm << 8)) for sm in (80, 90)]
    assert run_command(path, fatbin(*entries)).splitlines() == [
        r"[red]\x1b[2J",
        "  sm_80, sm_90: 1 parameter, 8 bytes",
        "  index  offset   size",
        "      0       0      8",
        "",
        "1 kernel",
    ]


@seeded
@given(
    members=st.lists(st.tuples(st.sampled_from([1, 2, 4, 8, 16]), st.integers(1, 4000)), max_size=8),
    method=st.sampled_from(METHODS),
)
def test_a_cubin_and_its_ptx_give_the_layout_of_a_struct(read, members, method):
    places, end = [], 0
    for alignment, size in members:
        places.append((next(at for at in range(end, end + alignment) if at % alignment == 0), size))
        end = sum(places[-1])
    declared = ",".join(f".param .align {a} .b8 p{i}[{size}]" for i, (a, size) in enumerate(members))
    for code in (cubin({"k": places}), f"{PTX_HEAD}.entry k({declared}) {{}}".encode()):
        assert read(host(fatbin(entry(code, method)))) == [kernel("k", places)]


BINARIES = [CUBIN, *(wrap(fatbin(entry(CUBIN, method))) for method in METHODS for wrap in (bytes, host))]


@seeded
@given(st.sampled_from(BINARIES), st.data())
def test_a_binary_cut_anywhere_is_refused(read, whole, data):
    with pytest.raises(CannotJudge, match=r": byte \d+: "):
        read(whole[: data.draw(st.integers(0, len(whole) - 1))])


@settings(seeded, max_examples=500)
@given(st.sampled_from([*BINARIES, PTX.encode()]), st.data())
def test_damage_gives_an_ordered_layout_or_one_printable_line(read, path, whole, data):
    damaged = bytearray(whole)
    edits = st.tuples(st.integers(0, len(whole) - 1), st.integers(0, 255))
    for at, value in data.draw(st.lists(edits, min_size=1, max_size=4)):
        damaged[at] = value
    try:
        kernels = read(bytes(damaged))
    except CannotJudge as error:
        assert str(error).startswith((f"{path}: byte ", f"{path}: line "))
        assert str(error).isprintable()
    else:
        for found in kernels:
            bounds = [at for param in found.params for at in (param.offset, param.offset + param.size)]
            assert bounds == sorted(bounds)


def test_a_reference_takes_no_room_but_aligns_what_follows(tmp_path):
    (tmp_path / "k.ptx").write_text(WITH_REFERENCES)
    (kernel,) = read_params(tmp_path / "k.ptx")
    assert [(p.offset, p.size) for p in kernel.params] == [(0, 1), (1, 0), (4, 1), (5, 0), (8, 8), (16, 0)]
