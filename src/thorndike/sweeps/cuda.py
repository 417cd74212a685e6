"""Compiling for an NVIDIA GPU, and queueing work on it. The only file that knows of CUDA."""

import contextlib
import functools
import importlib.metadata
import os
from collections.abc import Callable, Iterator
from typing import Any

import numba
import numpy as np
from numba.core.errors import NumbaError
from numba.core.targetconfig import ConfigStack

from thorndike.engine.compile import explain, kept_code
from thorndike.engine.targets import add_target
from thorndike.engine.tree import part_classes
from thorndike.errors import InputError

Job = Callable[[int, int, int, int, int], None]
"""What one thread does, given its number and four whole numbers."""

MOST_QUEUES = 32
_WARP, _WARPS_AT_ONCE = 32, 4  # On each of a GPU's processors.


def _driver(function: str, *arguments: Any) -> Any:
    from cuda.bindings import driver

    status, *results = getattr(driver, function)(*arguments)
    if status == driver.CUresult.CUDA_ERROR_OUT_OF_MEMORY:
        raise InputError("The GPU is out of memory. Stop what else uses it, or use the device cpu.")
    if status != driver.CUresult.CUDA_SUCCESS:
        raise InputError(
            f"The GPU failed with {status.name}. The finished runs are kept. Check its driver, or "
            "use the device cpu."
        )
    return results[0] if results else None


class Card:
    """The first GPU that this process may use."""

    def __init__(self) -> None:
        try:
            self._compiler_version = importlib.metadata.version("numba-cuda")
            from cuda.bindings.driver import CUdevice_attribute as Fact
        except ImportError:
            raise InputError(
                "The device cuda needs thorndike's extra [cuda]. Install that."
            ) from None
        os.environ.setdefault("CUDA_DEVICE_MAX_CONNECTIONS", str(MOST_QUEUES))  # Or only 8 overlap.
        try:
            _driver("cuInit", 0)
            device = _driver("cuDeviceGet", 0)
        except InputError, RuntimeError:  # The second, where no driver is installed.
            raise InputError(
                "No CUDA GPU was found. Check its driver, or use the device cpu."
            ) from None
        self._context = _driver("cuDevicePrimaryCtxRetain", device)
        major, minor, self.processors = (
            _driver("cuDeviceGetAttribute", fact, device)
            for fact in (
                Fact.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
                Fact.CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
                Fact.CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
            )
        )
        self._capability = major, minor
        self.kernels: dict[Job, Any] = {}
        self.threads: dict[Queue, int] = {}

    def free_bytes(self) -> int:
        _driver("cuCtxSetCurrent", self._context)
        return int(_driver("cuMemGetInfo"))

    def load(self, job: Job, kind: Any, facts: Any) -> None:
        """Make `job` ready to launch. Its code depends on this Numba type and these facts alone."""
        if job not in self.kernels:
            facts = facts, self._capability, self._compiler_version
            name, code = kept_code(job, kind, facts, lambda: self._linked(job, kind))
            _driver("cuCtxSetCurrent", self._context)
            module = _driver("cuModuleLoadData", code)
            self.kernels[job] = _driver("cuModuleGetFunction", module, name.encode())

    def _linked(self, job: Job, kind: Any) -> tuple[str, bytes]:
        try:
            library = library_of(job, self._capability)
            return library._entry_name, bytes(library.get_cubin(self._capability).code)
        except (NumbaError, RuntimeError) as error:
            raise InputError(
                f"{explain(error, part_classes(kind))}\nOn a GPU, parts cannot make arrays or call "
                "most NumPy functions. Use loops and the module math, or the device cpu."
            ) from error

    def queue(self) -> Queue:
        _driver("cuCtxSetCurrent", self._context)
        return Queue(self)


card = functools.cache(Card)


class Queue(contextlib.ExitStack):
    """One thread's work and memory on the GPU. Those of several threads run at once."""

    def __init__(self, card: Card) -> None:
        from cuda.bindings import driver

        super().__init__()
        self._card = card
        self.callback(card.threads.pop, self, None)
        self._stream = _driver("cuStreamCreate", driver.CUstream_flags.CU_STREAM_NON_BLOCKING)
        self.callback(driver.cuStreamDestroy, self._stream)
        self.callback(driver.cuStreamSynchronize, self._stream)
        # Waiting on this sleeps, where waiting on the stream would spin on a core.
        self._done = _driver("cuEventCreate", driver.CUevent_flags.CU_EVENT_BLOCKING_SYNC)
        self.callback(driver.cuEventDestroy, self._done)
        self._free = driver.cuMemFreeAsync

    def allocate(self, size: int) -> int:
        address = int(_driver("cuMemAllocAsync", max(size, 1), self._stream))
        self.callback(self._free, address, self._stream)
        return address

    def upload(self, array: np.ndarray) -> int:
        address, array = self.allocate(array.nbytes), np.ascontiguousarray(array)
        _driver("cuMemcpyHtoDAsync", address, array.ctypes.data, array.nbytes, self._stream)
        self._wait()
        return address

    def download(self, address: int, array: np.ndarray) -> None:
        _driver("cuMemcpyDtoHAsync", array.ctypes.data, address, array.nbytes, self._stream)
        self._wait()

    def launch(self, job: Job, threads: int, *numbers: int) -> None:
        values = np.array([threads, *numbers], np.int64)
        pointers = values.ctypes.data + 8 * np.arange(len(values))
        self._card.threads[self] = threads
        size = block_size(sum(self._card.threads.values()), self._card.processors)
        shape = -(-threads // size), 1, 1, size, 1, 1
        kernel = self._card.kernels[job]
        _driver("cuLaunchKernel", kernel, *shape, 0, self._stream, pointers.ctypes.data, 0)
        self._wait()

    def _wait(self) -> None:
        _driver("cuEventRecord", self._done, self._stream)
        _driver("cuEventSynchronize", self._done)


def block_size(threads_in_all: int, processors: int) -> int:
    """The threads of a warp wait for each other, so warps stay as small as the GPU has room for."""
    size = -(-threads_in_all // (processors * _WARPS_AT_ONCE))
    return size if size <= _WARP else 2 * _WARP


@functools.cache
def _compiler() -> Any:
    from numba import cuda
    from numba.cuda import extending
    from numba.cuda.descriptor import cuda_target

    add_target(extending, cuda_target, {"forceinline": True})
    return cuda


@contextlib.contextmanager
def _checking_indices(cuda: Any) -> Iterator[None]:
    """In users' code and all that it calls. This compiler has the checks, but no such option."""
    from unittest import mock  # Slow to import.

    context, compile_function = cuda.target.CUDATargetContext, cuda.compiler.compile_extra

    def checking(*, func: Any, flags: Any, **rest: Any) -> Any:
        package, caller = str(func.__module__).partition(".")[0], ConfigStack.top_or_none()
        if package not in ("thorndike", "numba") or (caller and caller.boundscheck):
            flags.boundscheck = True
        return compile_function(func=func, flags=flags, **rest)

    with (
        mock.patch.object(context, "enable_boundscheck", context.__base__.enable_boundscheck),
        mock.patch.object(cuda.compiler, "compile_extra", checking),
    ):
        yield


def library_of(job: Job, capability: tuple[int, int]) -> Any:
    """A kernel that gives `job` to each of a number of threads. This needs no GPU."""
    cuda = _compiler()
    each = cuda.jit(job, device=True, forceinline=True)

    def kernel(threads: int, first: int, second: int, third: int, fourth: int) -> None:
        thread = cuda.grid(1)
        if thread < threads:
            each(thread, first, second, third, fourth)

    compile_kernel = cuda.compiler._compile_pyfunc_with_fixup
    with _checking_indices(cuda):
        library, _ = compile_kernel(
            kernel, (numba.int64,) * 5, device=False, cc=capability, abi="numba"
        )
    # A fused multiply-add rounds once where the CPU rounds twice, and the runs would drift apart.
    library._nvvm_options["fma"] = False
    return library
