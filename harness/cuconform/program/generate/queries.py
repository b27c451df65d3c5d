"""Moves that ask something, or make an error that the headers document."""

from cuconform.program.generate.memory import DEVICE
from cuconform.program.generate.state import Moves, State

_OF_A_POINTER = {
    "handle(_)": ("CONTEXT", "DEVICE_POINTER", "HOST_POINTER", "RANGE_START_ADDR", "MEMPOOL_HANDLE"),
    "out(8)": ("MEMORY_TYPE", "IS_MANAGED", "DEVICE_ORDINAL", "RANGE_SIZE", "MAPPED", "ACCESS_FLAGS"),
}
_KERNELS = ("empty", "bounded", "with_shared", "with_struct")


def _pointer(state: State) -> None:
    state.buffer()
    place, output = f"{state.pick(*state.buffers).name} + {state.pick(0, 100)}", state.pick(*_OF_A_POINTER)
    attribute = (
        f"cuPointerGetAttribute({output}, CU_POINTER_ATTRIBUTE_{state.pick(*_OF_A_POINTER[output])}, {place})"
    )
    state.say(state.pick(attribute, attribute, f"cuMemGetAddressRange_v2(_, _, {place})"))


def _stream(state: State) -> None:
    question = state.pick("GetFlags", "GetPriority", "GetCtx", "GetDevice", "IsCapturing")
    state.on(state.stream(), f"cuStream{question}", "{}, _")


def _device(state: State) -> None:
    state.say(
        state.pick(
            f"cuDeviceGetAttribute(_, {state.constant('CUdevice_attribute', 'ECC_ENABLED')}, {state.pick(0, 0, 0, 9)})",
            f"cuCtxGetLimit(_, {state.constant('CUlimit')})",
            "cuMemGetInfo_v2(_, _)",
        )
    )


def _kernel(state: State) -> None:
    kernel, threads = state.kernel(state.pick(*_KERNELS)), state.pick(1, 32, 96, 128, 500, 1024)
    shared = state.pick(0, 0, 1000, 20000, 48 << 10)
    state.say(
        state.pick(
            f"cuFuncGetAttribute(_, {state.constant('CUfunction_attribute')}, {kernel})",
            f"cuOccupancyMaxActiveBlocksPerMultiprocessor(_, {kernel}, {threads}, {shared})",
            f"cuOccupancyMaxPotentialBlockSize(_, _, {kernel}, None, {shared}, {state.pick(0, threads)})",
            f"cuFuncGetParamInfo({kernel}, {state.chance.randrange(4)}, _, _)",
        )
    )


def _launch_limits(state: State) -> None:
    kernel = state.kernel(state.pick(*_KERNELS[:3]))
    grid, block = (
        state.pick("1, 1, 1", "7, 3, 2", "0, 1, 1", "1, 65536, 1"),
        state.pick("32, 1, 1", "16, 16, 4", "1025, 1, 1", "1, 1, 65"),
    )
    shared = state.pick(0, 0, 46 << 10, 100 << 10)
    state.on(state.stream(), "cuLaunchKernel", f"{kernel}, {grid}, {block}, {shared}, {{}}, None, None")


def _error(state: State) -> None:
    state.say(
        state.pick(
            "cuMemAlloc_v2(_, 0)",
            "cuMemAlloc_v2(_, 4000 * GiB)",
            "cuMemAllocPitch_v2(_, _, 100, 100, 3)",
            f"cuStreamCreate(_, {state.pick(2, 256)})",
            f"cuEventCreate(_, {state.pick(4, 256)})",
            f"cuMemCreate(_, MiB, {{type: CU_MEM_ALLOCATION_TYPE_PINNED, {DEVICE}}}, 0)",
            "cuArrayCreate_v2(_, {Width: 64, Format: CU_AD_FORMAT_FLOAT, NumChannels: 3})",
            "cuStreamBeginCapture_v2(0, 0)",
            "cuGraphCreate(_, 1)",
        )
    )


MOVES: Moves = {_pointer: 3, _stream: 1, _device: 3, _kernel: 2, _launch_limits: 1, _error: 1}
