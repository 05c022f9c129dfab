"""The kinds of picture that go in, and results of the same kind."""
import importlib
import os
import sys
from typing import Any

import numpy as np

from . import _arrays
from ._arrays import Array
from ._library import InvalidError

_PLAIN_MODES = ("L", "RGB", "RGBA", "F", "I;16", "I;16B")
_ORIENTATION = 0x0112  # the EXIF tag


def is_file(picture: object) -> bool:
    return isinstance(picture, (str, os.PathLike, bytes, bytearray, memoryview))


def _is_pillow(picture: object) -> bool:
    """Does not import Pillow, which is optional: none of its images can exist unless the caller has imported it."""
    return "PIL.Image" in sys.modules and isinstance(picture, sys.modules["PIL.Image"].Image)


def as_array(picture: Any) -> Array:
    """An array as it is, or a Pillow image as an array, turned upright as its EXIF says."""
    if isinstance(picture, np.ndarray):
        return picture
    if not _is_pillow(picture):
        raise TypeError(f"a picture is a NumPy array, a Pillow image, bytes or a path, not {type(picture).__name__}")
    picture.load()
    # Pillow turns a TIFF as it loads it, and may keep the tag.
    if picture.format != "TIFF" and picture.getexif().get(_ORIENTATION, 1) != 1:
        picture = importlib.import_module("PIL.ImageOps").exif_transpose(picture)
    if picture.mode == "I":
        low, high = picture.getextrema()
        if low < 0 or high > 65535:
            raise InvalidError(f"an image of mode I has to lie within 0 to 65535, not {low} to {high}", 1)
        return np.asarray(picture).astype(np.uint16)
    if "transparency" in picture.info or picture.mode in ("LA", "PA", "La", "RGBa"):
        picture = picture.convert("RGBA")
    elif picture.mode not in _PLAIN_MODES:
        picture = picture.convert("L" if picture.mode == "1" else "RGB")
    return np.asarray(picture)


def like(picture: Any, array: Array, pixels: Array) -> Any:
    """Converts a result's `pixels` to the type and channels of the input `picture`, whose as_array was `array`."""
    dtype = np.dtype(np.uint8) if array.dtype == np.bool_ else array.dtype
    result = _arrays.unpack(np.empty(pixels.shape[:2] + array.shape[2:], dtype), pixels)
    if not _is_pillow(picture):
        return result
    image = sys.modules["PIL.Image"].fromarray(result)
    if picture.mode in ("LA", "I"):
        image = image.convert(picture.mode)
    # EXIF is dropped, as it is from files, since it can hold a location and an unblurred preview.
    kept = ("dpi", "icc_profile") if image.mode == picture.mode else ("dpi",)
    image.info.update({key: picture.info[key] for key in kept if key in picture.info})
    return image
