"""`read_params` on what each installed nvcc really writes, against the host compiler's offsetof."""

import subprocess

import pytest

from cuconform.build.toolkits import COMPILER_TOOLKITS, find_toolkit
from cuconform.params import Param, read_params
from device_code import WITH_REFERENCES

SOURCE = r"""
#include <cstddef>
#include <cstdio>

template <int Alignment, int Size> struct alignas(Alignment) Block { char bytes[Size]; };
using Twelve = Block<4, 12>;
using Vector = Block<16, 16>;
using Large = Block<8, 30000>;

__device__ __noinline__ int helper(int a) { return a * a; }
extern "C" __global__ void none() {}
__global__ void mangled(int *out) { *out = helper(*out); }
extern "C" __global__ void wide(char, Block<32, 32>, char, Block<64, 64>, char, Block<256, 256>) {}

#define KERNELS(X) X(mixed, char, double, Twelve) X(aligned, short, Vector, char) X(large, char, Large, int *)
#define DEFINE(name, A, B, C) \
    extern "C" __global__ void name(A, B, C) {} \
    struct name##_params { A a; B b; C c; };
#define PLACE(name, member) offsetof(name##_params, member), sizeof(name##_params::member)
#define PRINT(name, A, B, C) \
    printf(#name " %zu %zu %zu %zu %zu %zu\n", PLACE(name, a), PLACE(name, b), PLACE(name, c));

KERNELS(DEFINE)
int main() { KERNELS(PRINT) }
"""
ARCHS = {
    "12.4": ["75", "90a"],
    "12.9": ["80", "100a"],
    "13.0": ["90a", "100f"],
    "13.2": ["90", "120"],
    "13.5": ["90", "120"],
}
NAMES = {"none", "_Z7mangledPi", "wide", "mixed", "aligned", "large"}


@pytest.fixture(params=COMPILER_TOOLKITS)
def toolkit(request):
    return find_toolkit(request.param) or pytest.skip(f"CUDA {request.param} is not installed")


def test_every_form_of_a_program_agrees_with_offsetof(toolkit, tmp_path):
    archs = ARCHS[toolkit.version]
    (tmp_path / "k.cu").write_text(SOURCE)
    codes = [f"-gencode=arch=compute_{arch},code=[sm_{arch},compute_{arch}]" for arch in archs]
    options = [*toolkit.nvcc_flags, *codes, "-rdc=true", "-Xfatbin=-compress-all", "--keep"]
    subprocess.run([toolkit.nvcc, *options, "k.cu", "-o", "program"], cwd=tmp_path, check=True)
    truth = {"none": (), "_Z7mangledPi": (Param(0, 8),)}
    for line in subprocess.check_output([tmp_path / "program"], text=True).splitlines():
        name, *numbers = line.split()
        truth[name] = tuple(map(Param, map(int, numbers[::2]), map(int, numbers[1::2])))
    assert set(truth) == NAMES - {"wide"}

    kernels = read_params(tmp_path / "program")
    # One item for each name and architecture means that cubin and PTX agree, on "wide" too.
    assert sorted((k.name, k.arch) for k in kernels) == sorted((n, f"sm_{a}") for n in NAMES for a in archs)
    assert {(k.name, k.params) for k in kernels if k.name in truth} == set(truth.items())
    for name in ("k.o", "k.fatbin"):
        assert set(read_params(tmp_path / name)) == set(kernels)
    for arch in archs:
        layouts = {k.name: k.params for k in kernels if k.arch == f"sm_{arch}"}
        for pattern in (f"k.compute_{arch}.ptx", f"k.compute_{arch}.*cubin"):
            (path,) = tmp_path.glob(pattern)
            assert {k.name: k.params for k in read_params(path)} == layouts


@pytest.mark.parametrize("arch", ["75", "90"])
def test_the_assembler_agrees_on_references(toolkit, tmp_path, arch):
    (tmp_path / "k.ptx").write_text(WITH_REFERENCES)
    subprocess.run([toolkit.nvcc, "-cubin", f"-arch=sm_{arch}", "k.ptx"], cwd=tmp_path, check=True)
    assembled, declared = (read_params(tmp_path / name)[0] for name in ("k.cubin", "k.ptx"))
    assert assembled.params == declared.params
