"""NumPy arrays, in shared memory or on their way to and from it."""
import fcntl
import math
import mmap
import os
import weakref
from typing import Any, NamedTuple

import numpy as np
import numpy.typing as npt

from . import _library
from ._library import InvalidError

Array = npt.NDArray[Any]

FORMATS: dict[np.dtype[Any], int] = {
    np.dtype(np.uint8): _library.RGBA8,
    np.dtype(np.uint16): _library.RGBA16,
    np.dtype(np.float16): _library.RGBA16F,
    np.dtype(np.float32): _library.RGBA32F,
}
_WORKING_TYPES: dict[object, np.dtype[Any]] = {
    **{dtype.type: dtype for dtype in FORMATS}, np.float64: np.dtype(np.float32), np.bool_: np.dtype(np.uint8)}
# How many rows are copied together, so that each channel finds them in the cache.
_BAND = 32


class Memory(mmap.mmap):
    """The mapped memfd behind an array from empty()."""

    fd: int
    address: int


class Layout(NamedTuple):
    width: int
    height: int
    format: int
    alpha: int
    stride: int
    offset: int
    flipped: bool


def empty(shape: tuple[int, ...], dtype: npt.DTypeLike = np.uint8) -> Array:
    """An array of zeros in shared memory. With four channels, it and its slices are used with no copy."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    fd = os.memfd_create("blurd", os.MFD_CLOEXEC | os.MFD_ALLOW_SEALING)
    try:
        os.ftruncate(fd, max(size, 1))
        fcntl.fcntl(fd, fcntl.F_ADD_SEALS, fcntl.F_SEAL_SHRINK)
        memory = Memory(fd, max(size, 1))
    except BaseException:
        os.close(fd)
        raise
    weakref.finalize(memory, os.close, fd)
    array: Array = np.ndarray(shape, dtype, memory)
    memory.fd, memory.address = fd, array.ctypes.data
    return array


def channels(array: Array) -> int:
    if array.ndim not in (2, 3) or not array.size or (array.ndim == 3 and array.shape[2] > 4):
        raise InvalidError(f"a picture's shape is (height, width) or (height, width, 1 to 4), not {array.shape}", 1)
    return array.shape[2] if array.ndim == 3 else 1


def working_type(array: Array) -> np.dtype[Any]:
    """The type in which the array's pixels are sent to the daemon."""
    dtype = _WORKING_TYPES.get(np.float32 if channels(array) == 2 else array.dtype.type)
    if dtype is None:
        raise InvalidError(f"a picture is of uint8, uint16 or floats, not {array.dtype}", 1)
    return dtype


def locate(array: Array, alpha: int) -> tuple[Memory, Layout] | None:
    """Where the array lies in shared memory, or None if the daemon cannot use it without a copy."""
    memory: object = array
    while isinstance(memory, np.ndarray):
        memory = memory.base
    if not isinstance(memory, Memory) or channels(array) not in (2, 4) or array.dtype != working_type(array):
        return None
    height, width, count = array.shape
    stride = array.strides[0] if height > 1 else width * count * array.itemsize
    if array.strides[1:] != (count * array.itemsize, array.itemsize) or abs(stride) < width * array.strides[1]:
        return None
    offset = array.ctypes.data - memory.address + min(stride, 0) * (height - 1)
    pixels = FORMATS[array.dtype] if count == 4 else _library.RG32F
    return memory, Layout(width, height, pixels, alpha, abs(stride), offset, stride < 0)


def _copy_channels(to: Array, source: Array, picks: tuple[int, ...]) -> None:
    """Copies the channels `picks` one at a time, since NumPy is many times slower with a short last axis."""
    for top in range(0, len(to), _BAND):
        for channel, pick in enumerate(picks):
            to[top:top + _BAND, :, channel] = source[top:top + _BAND, :, pick]


def pack(to: Array, array: Array) -> None:
    """Copies `array` into `to`, which has four channels or two. If `array` has no alpha, that of `to` stays."""
    if array.dtype == np.bool_:
        array = array * np.uint8(255)
    if channels(array) == to.shape[2]:
        to[...] = array
    else:
        _copy_channels(to, np.atleast_3d(array), (0, 1, 2) if channels(array) == 3 else (0, 0, 0))


def unpack(to: Array, pixels: Array) -> Array:
    """Copies RGBA `pixels` into `to`, which may be grey, RGB or RGBA."""
    if to.shape[:2] != pixels.shape[:2]:
        raise InvalidError(f"out is {to.shape[1]}x{to.shape[0]}, but the result is "
                           f"{pixels.shape[1]}x{pixels.shape[0]}", 2)
    if channels(to) == 4:
        to[...] = pixels
    else:
        _copy_channels(np.atleast_3d(to), pixels, (0, 1, 2) if channels(to) == 3 else (1,))
    return to
