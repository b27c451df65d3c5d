"""What a monitor asks of NVML through pynvml."""
# requires: nvidia-ml-py==13.610.43

import pynvml
from client_steps import run_steps


def monitor():
    pynvml.nvmlInit()
    card = pynvml.nvmlDeviceGetHandleByIndex(pynvml.nvmlDeviceGetCount() - 1)
    memories = [pynvml.nvmlDeviceGetMemoryInfo(card, version) for version in (None, pynvml.nvmlMemory_v2)]
    right = (
        pynvml.nvmlSystemGetDriverVersion()
        and pynvml.nvmlDeviceGetName(card)
        and all(memory.used <= memory.total for memory in memories)
        and pynvml.nvmlDeviceGetUtilizationRates(card).gpu <= 100
        and pynvml.nvmlDeviceGetTemperature(card, pynvml.NVML_TEMPERATURE_GPU) < 150
        and pynvml.nvmlDeviceGetPowerUsage(card) > 0
    )
    pynvml.nvmlShutdown()
    return right


run_steps({"monitor": monitor})
