#!/usr/bin/python3
"""kwin_wayland.py BUILD-FOLDER: the effect in kwin_wayland, on a screen with a scale of 2.

It needs a DRM device, so tests/vm/run starts it. A script of KWin's moves a white window to and fro.
"""
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import dbus

SCALE, WIDTH, HEIGHT, STEP = 2, 240, 120, 32  # logical pixels
ROW = 60 * SCALE
MOVER = f"""
const timer = new QTimer();
let turn = 0;
timer.interval = 150;
timer.timeout.connect(() => {{
    for (const window of workspace.windowList().filter(window => window.normalWindow)) {{
        const box = Object.assign({{}}, window.frameGeometry);
        box.x = 60 + {STEP} * (turn ^= 1);
        box.y = 30;
        window.frameGeometry = box;
    }}
}});
timer.start();
"""
WINDOW = """
import QtQuick
Window { visible: true; width: 80; height: 60; color: "white"; flags: Qt.FramelessWindowHint }
"""


def wait_until(what, check):
    give_up, problem = time.monotonic() + 240, ""
    while time.monotonic() < give_up:
        try:
            if check():
                print("ok:", what, flush=True)
                return
        except dbus.DBusException as error:
            problem = f": {error}"
        time.sleep(0.2)
    sys.exit(f"gave up waiting until {what}{problem}")


def call(path, interface, method, *arguments, signature=None):
    return dbus.SessionBus().call_blocking("org.kde.KWin", path, interface, method, signature, arguments, timeout=120)


def row():
    """The green of each device pixel in the row through the window, from 0 to 1."""
    reading, writing = os.pipe()
    with open(reading, "rb") as pipe:
        try:
            shot = call("/org/kde/KWin/ScreenShot2", "org.kde.KWin.ScreenShot2", "CaptureActiveScreen",
                        {"native-resolution": True}, dbus.types.UnixFd(writing), signature="a{sv}h")
        finally:
            os.close(writing)
        pixels = pipe.read(shot["stride"] * shot["height"])
    assert shot["width"] == WIDTH * SCALE
    return [value / 255 for value in pixels[ROW * shot["stride"]:][1:4 * shot["width"]:4]]


def greys(values):
    return sum(0 < value < 1 for value in values)


def is_sharp():
    values = row()
    return greys(values) == 0 and sum(values) == 80 * SCALE


def is_streaked():
    """Half of each step is exposed, at both ends of the window, and no light is made or lost."""
    values = row()
    return abs(greys(values) - STEP * SCALE) <= 4 and abs(sum(values) - 80 * SCALE) < 1


def check(build, start):
    Path("kwinrc").write_text("[Plugins]\nblurdEnabled=true\nscaleEnabled=false\noverviewEnabled=false\n"
                              "[Effect-blurd]\nDeadline=5000\n")
    Path("kwinoutputconfig.json").write_text(json.dumps([
        {"name": "outputs", "data": [{"connectorName": "Virtual-0", "scale": SCALE}]}, {"name": "setups", "data": []}]))
    Path("mover.js").write_text(MOVER)
    Path("window.qml").write_text(WINDOW)
    start("dbus-daemon", "--session", "--nofork", "--nosyslog", "--address", os.environ["DBUS_SESSION_BUS_ADDRESS"])
    wait_until("there is a bus", Path("bus").exists)
    start("kwin_wayland", "--virtual", "--no-lockscreen", "--no-global-shortcuts", "--no-kactivities",
          f"--width={WIDTH}", f"--height={HEIGHT}", f"--scale={SCALE}")
    wait_until("KWin has loaded the effect",
               lambda: call("/Effects", "org.kde.kwin.Effects", "isEffectLoaded", "blurd"))
    start("/usr/lib/qt6/bin/qml", "-platform", "wayland", "window.qml")
    call("/Scripting", "org.kde.kwin.Scripting", "loadScript", os.path.abspath("mover.js"), "mover")
    call("/Scripting", "org.kde.kwin.Scripting", "start")
    wait_until("the window is sharp with no daemon", is_sharp)
    for backend in ("cpu", "gles"):
        daemon = start(build / "bin/blurd", "--backend", backend)
        wait_until(f"the {backend} backend streaks the window", is_streaked)
        held = [os.readlink(fd) for fd in Path(f"/proc/{daemon.pid}/fd").iterdir()]
        assert any("dmabuf" in name for name in held), f"the frames were not shared as dma-bufs: {held}"
        daemon.kill()
        wait_until("the window is sharp once the daemon is killed", is_sharp)

    call("/Scripting", "org.kde.kwin.Scripting", "unloadScript", "mover")
    start(build / "bin/blurd", "--backend", "cpu")
    wait_until("a call shakes the screen",
               lambda: call("/org/blurd/KWin", "org.blurd.KWin", "shake", 1.0) or greys(row()) > 2)
    wait_until("the screen comes to rest", is_sharp)


def main():
    build = Path(sys.argv[1]).resolve()
    children = []

    def start(*command):
        children.append(subprocess.Popen(command))
        return children[-1]

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        os.chdir(folder)
        os.environ.update(
            dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR"), folder), LANG="C.UTF-8",
            DBUS_SESSION_BUS_ADDRESS=f"unix:path={folder}/bus", QT_PLUGIN_PATH=str(build / "lib/plugins"),
            KWIN_COMPOSE="O2", KWIN_SCREENSHOT_NO_PERMISSION_CHECKS="1", QT_FORCE_STDERR_LOGGING="1",
            QT_QUICK_BACKEND="software", GALLIVM_PERF="nopt")
        try:
            check(build, start)
        finally:
            for child in reversed(children):
                child.kill()


main()
