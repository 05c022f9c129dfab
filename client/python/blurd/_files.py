"""Writing a result to a path."""
import ctypes
import os
from pathlib import Path

from ._library import Error, InvalidError, call
from ._session import Session


def check_output(session: Session, path: Path, original: int, result: int) -> None:
    """Refuses a file that the request reads, unless it is the picture itself and the result holds no less."""
    if not path.is_file():
        return
    status = path.stat()
    readers = [buffer for buffer, opened in session.opened if os.path.samestat(opened, status)]
    if readers and original not in readers:
        raise InvalidError(f"cannot write {path}: that is an input", 1)
    try:
        if readers:
            call("check_replacement", session.handle, session.buffer(path, 0), result)
    except InvalidError as error:
        raise InvalidError(f"cannot write {path}: that is the input, and {error}; give the output another name",
                           error.code) from None


def write_atomically(path: Path, data: bytes) -> Path:
    """Writes a file that appears complete or not at all. Raises OSError."""
    file = None
    try:
        file = call("new_file_create", os.fsencode(path))
        with open(call("new_file_fd", file), "wb", closefd=False) as stream:
            stream.write(data)
        call("new_file_commit", file)
    except Error:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), str(path)) from None
    finally:
        call("new_file_destroy", file)
    return path
