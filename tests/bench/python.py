"""Prints the benchmark's rows for the Python package. The calls of a row take turns."""
import ctypes
import statistics
import time

import cv2
import numpy as np
from PIL import Image, ImageFilter

import blurd
from blurd import _library

SIGMA = 8
EFFECT = f"gaussian:sigma={SIGMA}"


def row(work, ours, peer, theirs, rounds):
    times = [[], []]
    for _ in range(rounds):
        for call, taken in zip((ours, theirs), times):
            start = time.perf_counter()
            call()
            taken.append(1000 * (time.perf_counter() - start))
    own, other = map(statistics.median, times)
    print(f"| {work} | {own:.3g} | | {peer} | {other:.3g} | {own / other:.3g} times its cost | |")


def main():
    # The package itself only submits.
    _library._PROTOTYPES["run"] = (ctypes.c_void_p, ctypes.c_void_p, ctypes.POINTER(_library.Request),
                                   _library._FAILURE)
    rgb = np.random.default_rng(1).integers(0, 256, (1080, 1920, 3), np.uint8)
    frame, out = blurd.empty((1080, 1920, 4)), blurd.empty((1080, 1920, 4))
    frame[..., :3], frame[..., 3] = rgb, 255
    with blurd.connect(backend="cpu") as daemon:
        session = daemon._session
        request = _library.sized(_library.Request, chain=_library.call("chain_parse", EFFECT.encode()),
                                 input=session.view(frame, 0), output=session.view(out, 0))
        row("Python, gaussian 8, shared RGBA arrays", lambda: daemon.apply(frame, EFFECT, out=out),
            "blurd_run alone", lambda: _library.call("run", session.handle, request), 500)
        work, image = "Python, gaussian 8, an ordinary RGB array", Image.fromarray(rgb)
        row(work, lambda: daemon.apply(rgb, EFFECT), "cv2.GaussianBlur",
            lambda: cv2.GaussianBlur(rgb, (0, 0), SIGMA), 40)
        row(work, lambda: daemon.apply(rgb, EFFECT), "Pillow",
            lambda: image.filter(ImageFilter.GaussianBlur(SIGMA)), 20)


main()
