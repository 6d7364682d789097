"""The GPU that a model's settings ask for, and every call that wordvec makes to NVIDIA's driver."""

import platform
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wordvec.base.extras import require
from wordvec.errors import BadValue, TooLarge, WordvecError
from wordvec.training.cluster.ranks import Cluster
from wordvec.training.cuda.compiler import Program, compiled
from wordvec.training.settings import ModelSettings

OLDEST_CAPABILITY = (7, 5)
OLDEST_DRIVER = 13_000  # the version of CUDA, as the driver counts
_LANES = 32  # a block is one warp
USE_CPU = 'or train with device="cpu"'
_NEW_DRIVER = f"install NVIDIA's driver, release 580 or later, {USE_CPU}"
MAX_SIZE = 1024  # a row is held in registers
_CPU_ONLY = {
    "softmax": "use negative=5 or hs=1",
    "shared_negatives": "use batched=True",
    "deterministic": "a GPU's warps race, so leave it out",
}


class GpuProblem(WordvecError, RuntimeError):
    """There is no GPU that can train, or it has failed."""


class Function(NamedTuple):
    """A kernel that is loaded on a card."""

    handle: Any
    warps: int  # that the card can run at once


def _call(name: str, *arguments: Any) -> Any:
    """Call the driver, and return its result if it has one, or a list of several."""
    status, *results = getattr(require("cuda.bindings.driver", "cuda"), name)(*arguments)
    if status.name == "CUDA_ERROR_OUT_OF_MEMORY":
        raise TooLarge("the GPU is out of memory", f"end other programs that use it, {USE_CPU}")
    if status.name == "CUDA_ERROR_NO_DEVICE":
        cure = f"check nvidia-smi and CUDA_VISIBLE_DEVICES, {USE_CPU}"
        raise GpuProblem("NVIDIA's driver finds no GPU", cure)
    if status.name != "CUDA_SUCCESS":
        cure = f"check the card with nvidia-smi, and start a new process (not a fork), {USE_CPU}"
        raise GpuProblem(f"NVIDIA's driver failed in {name}, with {status.name}", cure)
    return results[0] if len(results) == 1 else results


def card_count() -> int:
    """Start the driver. Raises unless it is new enough, and has a card."""
    require("cuda.core", "cuda")
    try:
        version = _call("cuDriverGetVersion")
    except RuntimeError as error:
        raise GpuProblem("this machine has no NVIDIA driver", _NEW_DRIVER) from error
    if version < OLDEST_DRIVER:
        cause = f"NVIDIA's driver is for CUDA {version // 1000}.{version % 1000 // 10}, not 13"
        raise GpuProblem(cause, _NEW_DRIVER)
    _call("cuInit", 0)
    return _call("cuDeviceGetCount")


class Card:
    """Kernels run in turn, in the background. A copy is done when its call returns.

    A copy does not wait for the kernels, so one piece of text can travel while another is trained.
    """

    def __init__(self, index: int) -> None:
        driver = require("cuda.bindings.driver", "cuda")
        device = _call("cuDeviceGet", index)

        def attribute(name: str) -> int:
            number = getattr(driver.CUdevice_attribute, f"CU_DEVICE_ATTRIBUTE_{name}")
            return _call("cuDeviceGetAttribute", number, device)

        model = _call("cuDeviceGetName", 256, device).partition(b"\0")[0].decode(errors="replace")
        self.name = f"cuda:{index} ({model})"
        major, minor = (attribute(f"COMPUTE_CAPABILITY_{part}") for part in ("MAJOR", "MINOR"))
        if (major, minor) < OLDEST_CAPABILITY:
            raise GpuProblem(
                f"{self.name} has compute capability {major}.{minor}, and training needs 7.5",
                f"use a card from the T4 or RTX 20 series on, {USE_CPU}",
            )
        self._capability, self._processors = (major, minor), attribute("MULTIPROCESSOR_COUNT")
        # In bytes a second. The clock is in kHz, and the bus, in bits, is used twice a cycle.
        self.bandwidth = 250 * attribute("MEMORY_CLOCK_RATE") * attribute("GLOBAL_MEMORY_BUS_WIDTH")
        self._context = _call("cuDevicePrimaryCtxRetain", device)
        own_order = driver.CUstream_flags.CU_STREAM_NON_BLOCKING.value
        self._kernels, self._copies = (self._call("cuStreamCreate", own_order) for _ in range(2))
        self._functions: dict[Program, Function] = {}

    def _call(self, name: str, *arguments: Any) -> Any:
        """On this card, from any thread. Other libraries keep their current card."""
        _call("cuCtxPushCurrent", self._context)
        try:
            return _call(name, *arguments)
        finally:
            _call("cuCtxPopCurrent")

    def free_bytes(self) -> int:
        return self._call("cuMemGetInfo")[0]

    def allocate(self, size: int) -> int:
        return int(self._call("cuMemAlloc", max(size, 1)))

    def free(self, address: int) -> None:
        self._call("cuMemFree", address)

    def upload(self, address: int, array: NDArray[Any]) -> None:
        self._copy("cuMemcpyHtoDAsync", address, array.ctypes.data, array)

    def download(self, address: int, array: NDArray[Any]) -> None:
        self._copy("cuMemcpyDtoHAsync", array.ctypes.data, address, array)

    def _copy(self, name: str, to: int, source: int, array: NDArray[Any]) -> None:
        assert array.flags.c_contiguous
        if array.nbytes:
            self._call(name, to, source, array.nbytes, self._copies)
            self._call("cuStreamSynchronize", self._copies)

    def load(self, program: Program) -> Function:
        if program not in self._functions:
            cubin = np.frombuffer(self._compiled(program), np.uint8)
            module = self._call("cuModuleLoadData", cubin.ctypes.data)
            handle = self._call("cuModuleGetFunction", module, b"train")
            blocks = self._call("cuOccupancyMaxActiveBlocksPerMultiprocessor", handle, _LANES, 0)
            self._functions[program] = Function(handle, blocks * self._processors)
        return self._functions[program]

    def _compiled(self, program: Program) -> bytes:
        try:
            return compiled(program, self._capability)
        except (WordvecError, MemoryError):
            raise
        except Exception as error:  # cuda-core's classes are private
            cause = f"NVRTC cannot compile for {self.name}: {' '.join(str(error).split())[:300]}"
            raise GpuProblem(cause, f"upgrade nvidia-cuda-nvrtc, {USE_CPU}") from error

    def launch(self, function: Function, warps: int, arguments: bytes) -> None:
        """`arguments` is the kernel's one parameter, a struct."""
        struct = np.frombuffer(arguments, np.uint8)
        pointers = np.array([struct.ctypes.data], np.uint64)
        shape = warps, 1, 1, _LANES, 1, 1
        self._call(
            "cuLaunchKernel", function.handle, *shape, 0, self._kernels, pointers.ctypes.data, 0
        )

    def wait(self) -> None:
        self._call("cuStreamSynchronize", self._kernels)


_opened = cache(Card)


def open_card(device: str, local_rank: int = 0) -> Card:
    """The card that "cuda:N" names. Under "cuda", a machine's ranks take its cards in turn."""
    count, (_, _, given) = card_count(), device.partition(":")
    if (index := int(given) if given else local_rank % max(count, 1)) >= count:
        raise GpuProblem(
            f"there is no {device}: NVIDIA's driver finds {count} GPU{'s' * (count != 1)}",
            "they are numbered from 0, among those that CUDA_VISIBLE_DEVICES allows",
        )
    return _opened(index)


def card_for(settings: ModelSettings, cluster: Cluster | None = None) -> Card | None:
    """None for the CPU. On a cluster, every rank must call it."""
    machines = cluster.gather(platform.node())[: cluster.rank] if cluster else []
    if settings.device == "cpu":
        return None
    for name, cure in _CPU_ONLY.items():
        if getattr(settings, name, False):
            cause = f"{name}=True is not available on {settings.device}"
            raise BadValue(cause, f"{cure}, {USE_CPU}")
    if settings.vector_size > MAX_SIZE:
        raise BadValue(
            f"vector_size is {settings.vector_size:,}, and the limit on a GPU is {MAX_SIZE:,}",
            f"lower it, {USE_CPU}",
        )
    return open_card(settings.device, machines.count(platform.node()))
