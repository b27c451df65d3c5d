"""What one GPU's kept answers cannot show: several devices, managed memory, faults, and what happens after a kill.

Each line of a program ends with the answer that it must get."""

import textwrap

import pytest

from cuconform.behaviours.ask import UNFINISHED, ask
from cuconform.execute.node import Node, usual_node
from cuconform.program.text import parse
from user_programs import standin

GIB, MIB = 1 << 30, 1 << 20
CONTEXT = 548995072
DEVICE = "location.type: CU_MEM_LOCATION_TYPE_DEVICE"
ADD = 'cuModuleLoadData(m, MODULE)\ncuModuleGetFunction(add, m, "cuconform_add")\n'
SECOND = (
    "with process:\n    cuInit(0)\n    cuDevicePrimaryCtxRetain(theirs, 0)\n    cuCtxSetCurrent(theirs)\n"
)


def holds(*parts, node=None):
    text = "".join(map(textwrap.dedent, parts))
    [answers] = ask([parse(text, "it", "alone", "test")], standin(), node)
    assert UNFINISHED not in answers
    for number, line in enumerate(text.splitlines(), 1):
        call, _, expected = line.partition("  # ")
        if call.strip() and not call.startswith("with"):
            assert set((expected or "0").split()) <= set(str(answers[number]).split()), call


def add_to(name):
    return f"cuLaunchKernel(add, 1, 1, 1, 1, 1, 1, 0, 0, [u64({name}), u8(1), u64(2)], None)\n"


def test_each_device_has_its_own_size_and_count():
    holds(
        f"""
        cuDeviceGetCount(_)  # 0 count=2
        cuDeviceTotalMem_v2(_, 0)  # 0 bytes={4 * GIB}
        cuMemAlloc_v2(_, 4 * GiB)  # 2
        cuCtxCreate_v2(other, 0, 1)
        cuMemAlloc_v2(a, 4 * GiB)
        cuPointerGetAttribute(out(4), CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, a)  # 0 data=0x01
        cuCtxSetCurrent(primary)
        cuMemGetInfo_v2(_, _)  # 0 taken=0
        nvmlDeviceGetMemoryInfo(card, out(8))  # 0 memory=0x{(8 * GIB + 644939776).to_bytes(5, "little").hex()}
        cuDeviceGetByPCIBusId(_, "0000:01:00.0")  # 0 dev=1
        """,
        node=Node((8 * GIB, 4 * GIB), (1, 0)),
    )


@pytest.mark.parametrize("enabling, result", [("cuCtxEnablePeerAccess(other, 0)\n", 0), ("", 700)])
def test_a_kernel_reaches_a_peer_only_once_that_is_enabled(enabling, result):
    holds(
        """
        cuCtxCreate_v2(other, 0, 1)
        cuMemAlloc_v2(far, 8)
        cuCtxPopCurrent_v2(_)
        cuMemAlloc_v2(near, 8)
        cuMemcpyHtoD_v2(near, u64(4), 8)
        cuMemcpyPeer(far, other, near, primary, 8)
        """,
        ADD + enabling + add_to("far"),
        f"cuCtxSynchronize()  # {result}\ncuMemcpyDtoH_v2(out(8), far, 8)  # {result or '0 dstHost=0x07'}\n",
        node=usual_node(2),
    )


def test_a_function_belongs_to_the_context_that_loaded_it():
    holds(
        ADD,
        "cuCtxCreate_v2(other, 0, 1)\ncuMemAlloc_v2(a, 8)\n",
        add_to("a")[:-1] + "  # 400",
        node=usual_node(2),
    )


@pytest.mark.parametrize("rights, copy, kernel", [(3, 0, 0), (1, 1, 700), (0, 1, 700)])
def test_a_mapping_has_the_rights_that_were_set(rights, copy, kernel):
    holds(
        f"""
        cuMemAddressReserve(a, 2 * MiB, 0, 0, 0)
        cuMemCreate(h, 2 * MiB, {{type: 1, {DEVICE}}}, 0)
        cuMemMap(a, 2 * MiB, 0, h, 0)
        cuMemSetAccess(a, 2 * MiB, [{{{DEVICE}, flags: {rights}}}], 1)
        cuMemcpyHtoD_v2(a, u64(4), 8)  # {copy}
        """,
        ADD + add_to("a") + f"cuCtxSynchronize()  # {kernel}",
    )


def test_a_killed_process_gives_back_all_but_what_another_holds():
    holds(
        SECOND + "    cuMemAlloc_v2(own, GiB)\n    cuMemAlloc_v2(a, 64 * MiB)\n"
        "    cuMemcpyHtoD_v2(a, u8(9), 1)\n    cuIpcGetMemHandle(h, a)\n",
        f"""
        cuIpcOpenMemHandle_v2(b, h, 1)
        cuMemGetInfo_v2(_, _)  # 0 taken={CONTEXT + GIB + 64 * MIB}
        kill()
        cuMemGetInfo_v2(_, _)  # 0 taken={64 * MIB}
        cuMemcpyDtoH_v2(out(1), b, 1)  # 0 dstHost=0x09
        cuIpcCloseMemHandle(b)
        cuMemGetInfo_v2(_, _)  # 0 taken=0
        """,
    )


def test_a_handle_does_not_open_what_takes_its_memory_s_place():
    holds(
        SECOND + "    cuMemAlloc_v2(a, 2 * MiB)\n    cuIpcGetMemHandle(old, a)\n    cuMemFree_v2(a)\n"
        "    cuMemAlloc_v2(b, 2 * MiB)\n    cuIpcGetMemHandle(new, b)\n",
        "cuIpcOpenMemHandle_v2(_, old, 1)  # 400\ncuIpcOpenMemHandle_v2(_, new, 1)\n",
    )


def test_an_event_of_a_killed_process_holds_nobody_up():
    holds(
        SECOND + '    cuModuleLoadData(m, MODULE)\n    cuModuleGetFunction(spin, m, "cuconform_spin")\n'
        "    cuLaunchKernel(spin, 1, 1, 1, 1, 1, 1, 0, 0, [u64(900000000)], None)\n"
        "    cuEventCreate(e, 6)\n    cuEventRecord(e, 0)\n    cuIpcGetEventHandle(h, e)\n",
        "cuIpcOpenEventHandle(mine, h)\ncuEventQuery(mine)  # 600\nkill()\ncuEventSynchronize(mine)\n",
    )


def test_a_descriptor_keeps_its_memory_until_it_is_closed():
    holds(
        f"""
        cuMemCreate(h, 8 * MiB, {{type: 1, requestedHandleTypes: 1, {DEVICE}}}, 0)
        cuMemExportToShareableHandle(hidden(4, descriptor), h, 1, 0)
        cuMemRelease(h)
        cuMemGetInfo_v2(_, _)  # 0 taken={8 * MIB}
        close(descriptor)
        cuMemGetInfo_v2(_, _)  # 0 taken=0
        """
    )


def test_work_that_nobody_waits_for_is_done_later():
    holds(
        """
        cuMemAllocHost_v2(pinned, 8)
        cuMemAllocHost_v2(gate, 8)
        cuStreamWaitValue32_v2(0, gate, 1, 1)
        cuMemsetD8Async(pinned, 5, 1, 0)
        sleep(20)
        peek(pinned, 1)  # 0 bytes=0x
        poke(gate, u32(1))
        sleep(500)
        peek(pinned, 1)  # 0 bytes=0x05
        """
    )
