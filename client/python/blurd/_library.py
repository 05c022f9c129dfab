"""The part of blurd.h that this package uses. ctypes releases the GIL for each call."""
import ctypes
import functools
import os
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_int64, c_size_t, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import Any

RGBA8, RGBA16, RGBA16F, RGBA32F, RG32F = 1, 3, 4, 5, 7
STRAIGHT, PREMULTIPLIED, OPAQUE = range(3)
ANY_DAEMON, PRIVATE_DAEMON = 1, 2
PLACE_KEYS = (6, 7)  # BLURD_TYPE_REGION and BLURD_TYPE_POINT
EDGES = ("clamp", "mirror", "wrap", "transparent")


class Error(Exception):
    """What the daemon or the library said. `code` is one of enum blurd_code."""

    def __init__(self, message: str, code: int = 0) -> None:
        super().__init__(message)
        self.code = code


class InvalidError(Error, ValueError):
    """An effect, a value or a picture is wrong."""


class LimitError(Error):
    """The request is too large, or the daemon too busy."""


class DaemonError(Error, ConnectionError):
    """There is no daemon, or it was lost. The next call connects again."""


class BlurdWarning(UserWarning):
    """The request succeeded, but perhaps not as was meant."""


_KINDS: dict[int, type[Error]] = {
    **dict.fromkeys((1, 2, 3, 12), InvalidError),
    **dict.fromkeys((5, 6, 7), LimitError),
    **dict.fromkeys((100, 101, 102), DaemonError),
}


def _struct(name: str, /, **fields: Any) -> Any:
    return type(name, (ctypes.Structure,), {"_fields_": list(fields.items())})


Failure = _struct("Failure", code=c_int, message=ctypes.c_char * 512)
Options = _struct("Options", size=c_size_t, socket=c_char_p, daemon=c_int, backend=c_char_p, program=c_char_p,
                  timeout_ms=c_int, nonblocking=c_bool)
Layout = _struct("Layout", size=c_size_t, width=c_uint32, height=c_uint32, format=c_int, alpha=c_int,
                 stride=c_uint32, offset=c_uint64, flipped=c_bool)
Output = _struct("Output", size=c_size_t, chain=c_void_p, format=c_int, alpha=c_int, quality=c_int,
                 background=c_char_p, components_x=c_uint32, components_y=c_uint32, options=c_char_p)
Request = _struct("Request", size=c_size_t, chain=c_void_p, input=c_void_p, output=c_void_p, format=c_int,
                  alpha=c_int, quality=c_int, background=c_char_p, stream=c_void_p, clock=c_double, damage=c_void_p,
                  damage_count=c_size_t, acquire_fence=c_void_p, fence_timeout_ms=c_uint32,
                  wants_release_fence=c_bool, rehearsal=c_bool, outputs=POINTER(Output), output_count=c_size_t,
                  deadline_ms=c_uint32, options=c_char_p, keep_decoded=c_bool, animated=c_bool,
                  max_pixels=c_uint64, max_memory=c_uint64, max_work=c_uint64, independent=c_bool,
                  check_regions=c_bool)
Result = _struct("Result", error=POINTER(Failure), created=c_void_p, release_fence=c_int, reach_x=c_uint32,
                 reach_y=c_uint32, source_width=c_uint32, source_height=c_uint32, outputs=POINTER(c_void_p),
                 output_count=c_size_t, gpu_nanoseconds=c_uint64, warnings=POINTER(c_char_p), warning_count=c_size_t)
Parameter = _struct("Parameter", name=c_char_p, help=c_char_p, unit=c_char_p, default_text=c_char_p, type=c_int,
                    required=c_bool, min=c_double, max=c_double, choices=POINTER(c_char_p), repeats=c_uint32,
                    shared=c_bool)
Description = _struct("Description", name=c_char_p, summary=c_char_p, example=c_char_p,
                      parameters=POINTER(POINTER(Parameter)), alias=c_char_p)
Frame = _struct("Frame", size=c_size_t, input=c_void_p, chain=c_void_p, number=c_int64, time=c_double, tag=c_int64)
Identity = _struct("Identity", width=c_uint32, height=c_uint32, format=c_char_p, colour=c_char_p, bits=c_uint32,
                   floating=c_bool, has_alpha=c_bool, frames=c_uint32)
Rect = _struct("Rect", left=c_int, top=c_int, width=c_uint32, height=c_uint32)
CompareRequest = _struct("CompareRequest", size=c_size_t, expected=c_void_p, actual=c_void_p, ignored=POINTER(Rect),
                         ignored_count=c_size_t, diff=c_void_p)
Comparison = _struct("Comparison", changed_pixels=c_uint64, boxes=POINTER(Rect), box_count=c_size_t)
Loader = ctypes.CFUNCTYPE(c_void_p, c_void_p, c_char_p, POINTER(Failure))
Callback = ctypes.CFUNCTYPE(None, c_void_p, POINTER(Result))

_POINTER, _FAILURE = c_void_p, POINTER(Failure)
_KEY = (_POINTER, c_size_t, c_char_p)
# For each function, the type of its result and then those of its arguments.
_PROTOTYPES: dict[str, tuple[Any, ...]] = {
    "connect": (_POINTER, POINTER(Options), _FAILURE),
    "disconnect": (None, _POINTER),
    "dispatch": (c_bool, _POINTER, _FAILURE),
    "describe": (POINTER(POINTER(Description)), _POINTER, _FAILURE),
    "identify": (POINTER(Identity), _POINTER, _POINTER, _FAILURE),
    "check_replacement": (c_bool, _POINTER, _POINTER, _POINTER, _FAILURE),
    "compare": (POINTER(Comparison), POINTER(CompareRequest), _FAILURE),
    "comparison_destroy": (None, POINTER(Comparison)),
    "buffer_create": (_POINTER, _POINTER, c_uint32, c_uint32, c_int, c_int, _FAILURE),
    "format_named": (c_int, c_char_p),
    "format_media_type": (c_char_p, c_int),
    "buffer_import": (_POINTER, _POINTER, c_int, POINTER(Layout), _FAILURE),
    "buffer_import_pass": (_POINTER, _POINTER, c_int, c_char_p, _FAILURE),
    "buffer_from_bytes": (_POINTER, _POINTER, c_char_p, c_size_t, _FAILURE),
    "buffer_retain": (_POINTER, _POINTER),
    "buffer_destroy": (None, _POINTER),
    "buffer_layout": (POINTER(Layout), _POINTER),
    "buffer_data": (_POINTER, _POINTER),
    "buffer_size": (c_size_t, _POINTER),
    "chain_create": (_POINTER, _FAILURE),
    "chain_parse": (_POINTER, c_char_p, _FAILURE),
    "chain_destroy": (None, _POINTER),
    "chain_name": (c_char_p, _POINTER, c_size_t),
    "chain_text": (c_char_p, _POINTER, c_size_t, c_char_p),
    "chain_set_linear": (None, _POINTER, c_bool),
    "chain_set_edge": (None, _POINTER, c_int),
    "chain_add_number": (c_bool, *_KEY, c_double, _FAILURE),
    "chain_add_text": (c_bool, *_KEY, c_char_p, _FAILURE),
    "chain_add_buffer": (c_bool, *_KEY, _POINTER, _FAILURE),
    "chain_load_images": (c_bool, _POINTER, _POINTER, Loader, _POINTER, _FAILURE),
    "stream_create": (_POINTER, _POINTER, _FAILURE),
    "stream_destroy": (None, _POINTER),
    "queue_create": (_POINTER, _POINTER, _POINTER, c_bool, _FAILURE),
    "queue_destroy": (None, _POINTER),
    "queue_push": (c_bool, _POINTER, POINTER(Frame), _FAILURE),
    "queue_frame": (_POINTER, _POINTER, c_int),
    "queue_prepare": (c_bool, _POINTER, POINTER(Request), c_uint32, _FAILURE),
    "submit": (c_bool, _POINTER, POINTER(Request), Callback, _POINTER, _FAILURE),
    "cancel": (None, _POINTER, _POINTER),
    "fd": (c_int, _POINTER),
    "new_file_create": (_POINTER, c_char_p, _FAILURE),
    "new_file_fd": (c_int, _POINTER),
    "new_file_commit": (c_bool, _POINTER, _FAILURE),
    "new_file_destroy": (None, _POINTER),
}


@functools.cache
def _functions() -> dict[str, Any]:
    # The library's folder relative to this package: in a checkout, and where CMake installed both.
    beside = (Path(__file__).parent / folder / "libblurd.so.0" for folder in ("../../../build/lib", "../../.."))
    try:
        library = ctypes.CDLL(os.environ.get("BLURD_LIBRARY")
                              or next((str(path) for path in beside if path.exists()), "libblurd.so.0"),
                              use_errno=True)
    except OSError as error:
        raise DaemonError(f"{error}; install blurd, or name its library in $BLURD_LIBRARY") from None
    functions = {name: library[f"blurd_{name}"] for name in _PROTOTYPES}
    for name, (result, *arguments) in _PROTOTYPES.items():
        functions[name].restype, functions[name].argtypes = result, arguments
    return functions


def call(name: str, *arguments: object) -> Any:
    """Calls blurd_NAME. If that takes a blurd_error, this supplies it, and raises on failure."""
    if _PROTOTYPES[name][-1] is not _FAILURE:
        return _functions()[name](*arguments)
    failure = Failure()
    result = _functions()[name](*arguments, failure)
    if not result:
        raise error_of(failure)
    return result


def error_of(failure: Any) -> Error:
    return _KINDS.get(failure.code, Error)(failure.message.decode(errors="replace"), failure.code)


def sized(kind: Any, **fields: object) -> Any:
    return kind(ctypes.sizeof(kind), **fields)


def encode(text: str) -> bytes:
    if "\0" in text:
        raise InvalidError(f"{text!r} has a NUL character in it", 1)
    return os.fsencode(text)
