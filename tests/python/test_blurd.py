"""The package against a real daemon, with blurctl as the witness."""
import gc
import io
import itertools
import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import blurd

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "docs/images/sample.png"
RGB = np.asarray(Image.open(SAMPLE).convert("RGB"))[100:220, 200:360]
RGBA = np.dstack([RGB, np.full(RGB.shape[:2], 255, np.uint8)])


def box(array):
    """box:radius=1, by hand."""
    padded = np.pad(array.astype(float), [(1, 1), (1, 1)] + [(0, 0)] * (array.ndim - 2), "edge")
    height, width = array.shape[:2]
    return sum(padded[y:y + height, x:x + width] for y in range(3) for x in range(3)) / 9


def test_assert_same_forgives_rounding_and_names_a_change(tmp_path):
    blurd.assert_same(SAMPLE, Image.open(SAMPLE))
    blurd.assert_same(RGB, RGBA / 256)
    spotted = RGB.copy()
    spotted[20:23, 30:34] = (0, 255, 0)
    with pytest.raises(AssertionError, match=r"12 pixels changed, in the boxes \[\(30, 20, 4, 3\)\]; see .*diff"):
        blurd.assert_same(RGB, spotted, budget=11, diff=tmp_path / "diff.png")
    assert Image.open(tmp_path / "diff.png").getpixel((31, 21))[1:3] == (0, 0)
    blurd.assert_same(RGB, spotted, budget=12)
    blurd.assert_same(RGB, spotted, ignore=[(30.5, 20, 3, 2.2)])
    with pytest.raises(AssertionError, match="expected 160x120, but got 160x119"):
        blurd.assert_same(RGB, RGB[:-1], budget=9999)
    with pytest.raises(blurd.InvalidError, match="that is an input"):
        blurd.assert_same(tmp_path / "diff.png", RGB, diff=tmp_path / "diff.png")


def fd_count():
    gc.collect()
    return len(os.listdir("/proc/self/fd"))


@pytest.mark.parametrize("backend", ["cpu", "gles"])
def test_arrays_of_every_type_and_stride_come_back_alike(backend):
    types = {"u1": (1, 0.6), "<u2": (257, 4), ">u2": (257, 4), "f2": (1 / 255, 1e-3), "f4": (1 / 255, 1e-4),
             "f8": (1 / 255, 1e-4)}
    with blurd.connect(backend=backend) as daemon:
        for dtype, (scale, tolerance) in types.items():
            full = (RGBA * float(scale)).astype(dtype)
            for array in (full, full[..., :3], full[..., 0], full[..., :1], full[::-2, 5::3, 2::-1],
                          np.asfortranarray(full), full.transpose(1, 0, 2), full[:1, :1]):
                result = daemon.apply(array, "box:1")
                assert (result.shape, result.dtype) == (array.shape, array.dtype)
                assert abs(result - box(array)).max() <= (tolerance if backend == "cpu" else scale)


def test_pillow_images_bytes_and_paths(tmp_path):
    for mode, back in {"RGB": "RGB", "RGBA": "RGBA", "L": "L", "LA": "LA", "P": "RGB", "F": "F", "I": "I"}.items():
        image = Image.fromarray(RGB).convert(mode)
        result = blurd.apply(image, "flip")
        assert result.mode == back
        assert np.array_equal(np.asarray(result), np.asarray(image.convert(back))[:, ::-1])
    for name in ("JPEG", "WEBP", "TIFF"):
        file = io.BytesIO()
        Image.fromarray(RGB).save(file, name)
        assert Image.open(io.BytesIO(blurd.apply(file.getvalue(), "resize:40"))).format == name
    expected = subprocess.check_output(
        ["blurctl", "apply", "--linear", SAMPLE, "-", "spin:5", f"over:{SAMPLE},left=99"])
    assert blurd.apply(SAMPLE, "spin:5", blurd.over(SAMPLE, left=99), linear=True) == expected
    path = blurd.apply(str(SAMPLE), f"spin:5 over:{SAMPLE},left=99", linear=True, out=tmp_path / "a.png")
    assert path.read_bytes() == expected


def test_a_repeated_call_sees_what_has_changed(tmp_path):
    with blurd.connect() as daemon:
        frame = blurd.empty((6, 8, 4))
        frame[...] = RGBA[:6, :8]
        for shape in ((6, 8, 4), (8, 6, 4)):
            frame.shape = shape
            assert np.array_equal(daemon.apply(frame, "flip"), frame[:, ::-1])
        rows = [frame[:, :width] for width in range(1, 7)] + [frame[:height] for height in range(1, 8)]
        for part in rows * 2:
            assert np.array_equal(daemon.apply(part, "flip"), part[:, ::-1])
        corners = [daemon.apply(RGBA, "box:1", edge=edge)[0, 0, 3] for edge in ("clamp", "transparent", "clamp")]
        assert corners == [255, 113, 255]
        for level in (0, 255):
            Image.new("L", (160, 120), level).save(tmp_path / "mask.png")
            assert np.array_equal(daemon.apply(RGB, f"box:3,mask={tmp_path}/mask.png"), RGB) == (level == 0)
        for size in range(40):
            wide, = daemon.variants(RGB, "pad:1", outputs=[blurd.Output(f"pad:{size}")])
            assert wide.shape[1] == 162 + 2 * size


def test_keys_take_python_values():
    result = blurd.apply(RGB, "pad:0 flip:y", blurd.flip(axis="y"),
                         blurd.box(np.float32(1), region=[(0, 0, "50%", 120), "80/0/80/120"], bleed=True))
    assert abs(result - box(RGB)).max() < 0.6
    assert np.array_equal(blurd.apply(RGB, blurd.blur(9, mask=np.zeros(RGB.shape[:2], bool))), RGB)
    assert np.array_equal(blurd.apply(RGB, blurd.pixelate(8, region=[])), RGB)
    for boxes in ([10, 10, 20, 20], np.array([[10, 10, 20, 20]])):
        assert np.array_equal(blurd.apply(RGB, blurd.box(3, region=boxes)),
                              blurd.apply(RGB, "box:3,region=10/10/20/20"))
    flow = np.zeros((*RGB.shape[:2], 2)) + (12, 0)
    moved = blurd.apply(RGB, blurd.velocity(map=flow, shutter=0.5, phase=-0.5))
    assert abs(moved.astype(int) - blurd.apply(RGB, "motion:6")).mean() < 0.5
    assert "strength_map" in blurd.gaussian.__doc__ and "lens" in dir(blurd)


def test_shared_arrays_are_used_in_place():
    frame = blurd.empty(RGBA.shape)
    frame[:] = RGBA
    part = frame[90:10:-1, 20:100]
    with blurd.connect() as daemon:
        assert daemon.apply(part, "box:1", out=part) is part
        assert not daemon._session._staging
    expected = RGBA.astype(float)
    expected[11:91, 20:100] = box(RGBA[11:91, 20:100])
    assert abs(frame - expected).max() < 0.6


def test_streams_and_several_outputs():
    with blurd.connect() as daemon:
        with daemon.stream() as stream:
            stream.apply(np.zeros((4, 4), np.uint8), "trail:2")
            assert stream.apply(np.full((4, 4), 200, np.uint8), "trail:2")[0, 0] == 100
        small, file, text = daemon.variants(RGB, "flip", outputs=[
            blurd.Output("resize:40"), blurd.Output(format="webp:50"), blurd.Output(format="blurhash")])
    assert small.shape == (30, 40, 3) and file[8:12] == b"WEBP" and len(text) == 28 and isinstance(text, str)


def test_errors_and_warnings_say_why():
    with pytest.raises(ValueError, match="motion: length=-3 is out of range"):
        blurd.apply(RGB, blurd.motion(length=-3))
    with pytest.raises(blurd.InvalidError, match="not int64"):
        blurd.apply(RGB.astype(int))
    with pytest.raises(FileNotFoundError):
        blurd.apply(RGB, "over:nothing.png")
    with pytest.raises(blurd.DaemonError, match="no daemon answers"):
        blurd.connect("nothing.sock")
    with pytest.warns(blurd.BlurdWarning, match="too weak"):
        blurd.apply(SAMPLE, "pixelate:2,region=0/0/99/99")


@pytest.mark.parametrize("picture", [RGB, RGBA, Image.fromarray(RGB)], ids=["rgb", "rgba", "pillow"])
def test_a_region_that_hides_nothing_is_an_error(picture):
    for region in ["0.25/0.17/0.5/0.33", "900/0/50/50"]:
        with pytest.raises(blurd.InvalidError, match="region"):
            blurd.apply(picture, f"pixelate:24,region={region}")
        with pytest.raises(blurd.InvalidError, match="region"):
            blurd.apply(picture, f"pixelate:24,region={region}", out=blurd.empty(RGBA.shape))
    with pytest.warns(blurd.BlurdWarning, match="too weak"):
        blurd.apply(picture, "frost:1,region=0/0/99/99")
    with pytest.warns(blurd.BlurdWarning, match="brightest is 1 of 255"):
        blurd.apply(picture, blurd.gaussian(20, mask=np.ones(RGB.shape[:2], np.uint8)))


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("name", ["a.png", "a.tif"])
def test_a_pillow_image_is_upright_as_its_file_is(name, orientation, tmp_path):
    exif = Image.Exif()
    exif[0x112] = orientation
    Image.fromarray(RGB).save(tmp_path / name, exif=exif)
    effect = "pixelate:20,region=10/10/60/80"
    result = blurd.apply(Image.open(tmp_path / name), effect)
    assert np.array_equal(result, Image.open(io.BytesIO(blurd.apply(tmp_path / name, effect))).convert("RGB"))
    assert result.getexif().get(0x112, 1) == 1


def test_no_file_is_replaced_by_less(tmp_path):
    pages, mask, link = tmp_path / "pages.tif", tmp_path / "mask.png", tmp_path / "link.png"
    Image.fromarray(RGB).save(pages, save_all=True, append_images=[Image.fromarray(RGB)])
    Image.fromarray(RGB).save(mask)
    before = pages.read_bytes(), mask.read_bytes()
    with pytest.raises(blurd.InvalidError, match="one of its 2 pages"):
        blurd.apply(pages, "flip", out=pages)
    with pytest.raises(blurd.InvalidError, match="one of its 2 pages"):
        blurd.apply(Image.open(pages), "flip", out=pages)
    for image in [mask, Image.open(mask)]:
        with pytest.raises(blurd.InvalidError, match="an input"):
            blurd.apply(RGB, blurd.over(image), out=mask)
    assert (pages.read_bytes(), mask.read_bytes()) == before
    link.symlink_to(mask)
    blurd.apply(mask, "flip", out=link)
    assert link.is_symlink() and np.array_equal(Image.open(mask).convert("RGB"), RGB[:, ::-1])


def test_interrupts_at_any_moment_harm_no_later_call():
    def interrupt(number, frame):
        if frame and "blurd/_" in frame.f_code.co_filename:
            raise KeyboardInterrupt

    before, interrupts = signal.signal(signal.SIGALRM, interrupt), 0
    with blurd.connect(backend="cpu") as daemon:
        daemon.apply(RGB, blurd.over(RGB))
        fds = fd_count()
        for i in itertools.count():
            picture = np.full((40 + i % 7, 50, 3), 1 + i % 255, np.uint8)
            try:
                signal.setitimer(signal.ITIMER_REAL, 1e-5 * (1 + i % 60))
                assert np.array_equal(daemon.apply(picture, blurd.over(picture), "box:2"), picture)
            except KeyboardInterrupt:
                interrupts += 1
            signal.setitimer(signal.ITIMER_REAL, 0)
            assert np.array_equal(daemon.apply(picture, "flip"), picture)
            if interrupts == 500:
                break
        # Tracebacks hold memory until they are collected, and the call after that gives it back.
        gc.collect()
        daemon.apply(RGB, blurd.over(RGB))
        assert fd_count() <= fds
        other = threading.Thread(target=lambda: daemon.apply(RGB, blurd.over(RGB)), daemon=True)
        other.start()
        other.join(60)
        assert not other.is_alive()
    with pytest.raises(KeyboardInterrupt):
        signal.raise_signal(signal.SIGINT)
    signal.signal(signal.SIGALRM, before)


def test_an_interrupt_cancels_the_render(tmp_path):
    def cancelled():
        stats = subprocess.run(["blurctl", "--socket", socket, "stats"], capture_output=True, text=True).stdout
        return [line.split()[-1] for line in stats.splitlines() if "cancelled" in line]

    socket = tmp_path / "socket"
    with subprocess.Popen(["blurd", "--backend", "cpu", "--socket", socket]) as process:
        try:
            while not cancelled():
                time.sleep(0.01)
            with blurd.connect(socket) as daemon:
                threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
                with pytest.raises(KeyboardInterrupt):
                    daemon.apply(RGB, "resize:4000,enlarge=yes", *["spin:360"] * 30)
                assert np.array_equal(daemon.apply(RGB), RGB)
                assert cancelled() == ["1"]
        finally:
            process.terminate()


def flipped(shade):
    return int(blurd.apply(np.array([[0, shade]], np.uint8), "flip")[0, 0])


def test_threads_and_forks_get_their_own_results():
    with ThreadPoolExecutor(4) as threads:
        results = threads.map(flipped, range(256))
        with multiprocessing.get_context("fork").Pool(2) as children:
            assert children.map(flipped, range(50)) == list(range(50))
        assert list(results) == list(range(256))


def test_it_waits_without_the_gil_and_outlives_its_daemon():
    children = Path(f"/proc/self/task/{threading.get_native_id()}/children")
    others = set(children.read_text().split())
    with blurd.connect(backend="cpu", timeout=20) as daemon:
        pid = int((set(children.read_text().split()) - others).pop())
        os.kill(pid, signal.SIGSTOP)
        threading.Timer(0.2, os.kill, (pid, signal.SIGKILL)).start()
        start = time.monotonic()
        with pytest.raises(blurd.DaemonError):
            daemon.apply(RGB)
        assert time.monotonic() - start < 10
        assert np.array_equal(daemon.apply(RGB), RGB)


def test_no_fd_is_left():
    before = fd_count()
    with blurd.connect() as daemon:
        counts = []
        for side in range(1, 30):
            daemon.stream().apply(blurd.empty((side, side, 4)), blurd.over(SAMPLE), "trail:2")
            with pytest.raises(blurd.Error):
                daemon.apply(SAMPLE, blurd.over(RGB, lft=1))
            counts.append(fd_count())
        assert counts[-1] == counts[3]
    assert fd_count() == before


def test_pip_installs_it(tmp_path):
    shutil.copytree(ROOT / "client/python", tmp_path / "source")
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--no-index", "--no-deps", "--no-build-isolation",
                    "--target", tmp_path / "site", tmp_path / "source"], check=True)
    assert (tmp_path / "site/blurd/py.typed").exists()
    subprocess.run([sys.executable, "-c", "import blurd; assert blurd.apply(blurd.empty((2, 3)), 'pad:1').size == 20"],
                   env={"PYTHONPATH": tmp_path / "site", "BLURD_LIBRARY": os.environ["BLURD_LIBRARY"]}, check=True)


def test_frames_see_their_neighbours_and_the_clock():
    wide = np.random.default_rng(1).integers(0, 255, (12, 24, 3), dtype=np.uint8).repeat(6, 0).repeat(6, 1)
    frames = [wide[:, 4 * i:4 * i + 96].copy() for i in range(3)]

    def reusing_one_array():
        array = np.empty_like(frames[0])
        for frame in frames:
            array[:] = frame
            yield array

    results = list(blurd.frames(reusing_one_array(), "velocity:phase=-0.5", blurd.box(2, from_=0.2), fps=10))
    assert len(results) == 3
    assert np.array_equal(results[1], blurd.apply(frames[1], blurd.velocity(phase=-0.5, previous=frames[0],
                                                                            next=frames[2])))
    assert np.array_equal(results[2], blurd.apply(frames[2], blurd.velocity(phase=-0.5, previous=frames[1]), "box:2"))
    assert not list(blurd.frames([], "box:2"))
