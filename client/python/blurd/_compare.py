"""The comparison of screenshots."""
import ctypes
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from . import _files, _library, _pictures
from ._library import InvalidError, call, encode, sized
from ._session import Session
from ._signals import Signals

Box = tuple[float, float, float, float]
_MAX_BOXES_NAMED = 8


def _convert(session: Session, signals: Signals, buffer: int, format: int) -> int:
    return session.run(sized(_library.Request, input=buffer, format=format), signals.deliver)[0]


def _pixels_touched(box: Box) -> Any:
    if not isinstance(box, (tuple, list)) or len(box) != 4 or min(box[2:]) <= 0:
        raise InvalidError(f"ignore is a list of (left, top, width, height), each with some area, but has {box!r}", 1)
    left, top = math.floor(box[0]), math.floor(box[1])
    return _library.Rect(left, top, math.ceil(box[0] + box[2]) - left, math.ceil(box[1] + box[3]) - top)


def _write_diff(session: Session, signals: Signals, request: Any, size: Sequence[int], path: Path) -> None:
    format = call("format_named", encode(path.suffix[1:] or "png"))
    if not format:
        raise InvalidError(f"cannot write {path}: the name must end in that of a format", 1)
    request.diff = session.own(call("buffer_create", session.handle, *size, _library.RGBA8, _library.OPAQUE))
    call("comparison_destroy", call("compare", request))
    file = _convert(session, signals, request.diff, format)
    _files.check_output(session, path, 0, file)
    path.parent.mkdir(parents=True, exist_ok=True)
    _files.write_atomically(path, ctypes.string_at(call("buffer_data", file), call("buffer_size", file)))


def complain(session: Session, signals: Signals, pictures: Sequence[Any], ignore: Sequence[Box], budget: int,
             diff: Path | None) -> str:
    """Returns how the expected and the actual picture differ, or "" if they look the same."""
    if isinstance(budget, str):
        raise InvalidError(f"budget is a number of pixels, not {budget!r}", 1)
    buffers = []
    for picture in pictures:
        source = session.buffer(picture if _pictures.is_file(picture) else _pictures.as_array(picture),
                                _library.STRAIGHT)
        session.note_file_of(picture, source)
        if _pictures.is_file(picture) and call("identify", session.handle, source).contents.frames > 1:
            raise InvalidError("a picture has several frames, and only stills can be compared", 1)
        buffers.append(_convert(session, signals, source, _library.RGBA16))
    sizes = [(layout.width, layout.height) for layout in (call("buffer_layout", one).contents for one in buffers)]
    ignored = (_library.Rect * len(ignore))(*map(_pixels_touched, ignore))
    request = sized(_library.CompareRequest, expected=buffers[0], actual=buffers[1], ignored=ignored,
                    ignored_count=len(ignore))
    result = call("compare", request)
    session.scope.callback(call, "comparison_destroy", result)
    found = result.contents
    if sizes[0] != sizes[1]:
        complaint = "the sizes differ: expected {}x{}, but got {}x{}".format(*sizes[0], *sizes[1])
    elif found.changed_pixels > budget:
        boxes = [(box.left, box.top, box.width, box.height) for box in found.boxes[:found.box_count]]
        more = f" and {len(boxes) - _MAX_BOXES_NAMED} more" if len(boxes) > _MAX_BOXES_NAMED else ""
        complaint = f"{found.changed_pixels} pixels changed, in the boxes {boxes[:_MAX_BOXES_NAMED]}{more}"
    else:
        return ""
    if diff:
        _write_diff(session, signals, request, [max(sides) for sides in zip(*sizes)], diff)
    return f"{complaint}; see {diff}" if diff else complaint
