"""Where PyTorch runs, and in which precision."""

import torch

from onsight.core.errors import OnsightError
from onsight.core.machine import usable_cores


def gpu_works() -> bool:
    """A GPU can be present yet too old for this build of PyTorch."""
    try:
        return torch.cuda.is_available() and bool(torch.eye(2, device="cuda").square().sum())
    except RuntimeError:
        return False


def requested_device(name: str) -> torch.device:
    """Return the GPU only if it is asked for by name, for code that has not yet run on one."""
    if name == "cuda" and not gpu_works():
        raise OnsightError("PyTorch finds no GPU that it can use. Use --device cpu.")
    return torch.device("cuda" if name == "cuda" else "cpu")


def fast_precision(device: torch.device) -> str:
    """bfloat16 is several times faster where the processor has it, and far slower elsewhere."""
    if device.type == "cuda":
        has_bfloat16 = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        has_bfloat16 = torch.cpu.get_capabilities().get("avx512_bf16", False)
    return "bfloat16" if has_bfloat16 else "float32"


def use_all_cores() -> None:
    """Call it before each batch: CTranslate2 lowers the thread count of the whole process."""
    torch.set_num_threads(usable_cores())
