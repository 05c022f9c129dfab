"""Scenes for the docs and for tuning, rendered by Blender's Cycles.

Run: SAMPLES=16 blender -b -P scripts/scenes.py -- OUT_FOLDER NAME...
It builds on renders/studio.py, in the shared folder beside the checkout.
"""
import importlib
import random
import sys
from math import cos, pi, sin
from pathlib import Path

import bpy

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "shared" / "renders"))
studio = importlib.import_module("studio")
add, group, move, paint = studio.add, studio.group, studio.move, studio.paint

ORANGE, TEAL, CREAM, INK = (0.8, 0.25, 0.02), (0.02, 0.4, 0.4), (0.8, 0.75, 0.6), (0.02, 0.02, 0.05)


def meadow() -> None:
    studio.start()
    tree = bpy.context.scene.world.node_tree
    clouds = studio.pattern(tree, "Noise", (0.15, 0.3, 0.75), (0.9, 0.85, 0.8), 5, "Generated")
    tree.links.new(clouds, tree.nodes["Background"].inputs[0])
    add("plane", (0, 0, 0), (80, 80, 1), paint("Voronoi", (0.1, 0.2, 0.04), (0.3, 0.3, 0.1), 1.1))


def carousel() -> None:
    """Things circle a pole and pass behind each other, while the camera pans."""
    meadow()
    add("cylinder", (0, 0, 1.6), (0.12, 0.12, 1.6), paint("Checker", CREAM, ORANGE, 3))
    wheel = group((0, 0, 1.9))
    for i, shape in enumerate(("monkey", "torus", "cube", "uv_sphere", "cone")):
        turn = 2 * pi * i / 5 + 0.5
        colours = ((ORANGE, CREAM), (TEAL, CREAM), (INK, ORANGE))[i % 3]
        add(shape, (1.9 * sin(turn), 1.9 * cos(turn), 0.35 * sin(2 * turn)), (0.42, 0.42, 0.42),
            paint("Checker", *colours, 3.5), (0.5 * (i % 3), 0, turn), wheel)
    move(wheel, "rotation_euler", lambda t: (0.12, 0, 0.3 * t))
    move(studio.camera((0, -6, 1.7)), "rotation_euler", lambda t: (pi / 2, 0, 0.015 * t))


def avenue() -> None:
    """The camera drives forward between columns, and turns a little."""
    meadow()
    for i in range(16):
        add("cylinder", (1.8 * (-1) ** i, 1.3 * i - 2, 1.6), (0.2, 0.2, 1.6), paint("Noise", CREAM, TEAL, 4))
    camera = studio.camera((0, -6, 1.3))
    move(camera, "location", lambda t: (0.1 * t, -6 + 0.7 * t, 1.3))
    move(camera, "rotation_euler", lambda t: (pi / 2, 0.02 * t, -0.02 * t))


def debris() -> None:
    """Many small things fly apart and tumble."""
    studio.start()
    studio.yard()
    studio.camera((0, -6, 1.8))
    luck = random.Random(8)
    for i in range(28):
        x, y, z = luck.uniform(-2.4, 2.4), luck.uniform(-1, 3), luck.uniform(0.5, 3.4)
        piece = add(("cube", "cone", "torus")[i % 3], (0, 0, 0), (0.2, 0.14, 0.22),
                    paint("Noise", (ORANGE, TEAL, INK)[i % 3], CREAM, 5))
        move(piece, "location", lambda t: (x * (1 + 0.25 * t), y, z + 0.25 * t * (z - 1.5) - 0.05 * t * t))
        move(piece, "rotation_euler", lambda t: (x + 0.4 * t, y - 0.3 * t, z))


def courtyard() -> None:
    """Things fly low over pale paving, and their shadows run with them."""
    studio.start(sky=(0.3, 0.4, 0.6), sun=3.5)
    add("plane", (0, 0, 0), (60, 60, 1), paint("Voronoi", (0.5, 0.45, 0.36), (0.62, 0.57, 0.47), 2.5))
    studio.camera((0, -6, 4.2), (1.02, 0, 0))
    head = add("monkey", (0, 0, 0), (0.75, 0.75, 0.75), paint("Checker", TEAL, CREAM, 2))
    move(head, "location", lambda t: (-2.1 + 0.5 * t, -0.6, 1.4))
    ring = add("torus", (0, 0, 0), (0.55, 0.55, 0.7), paint("Checker", ORANGE, CREAM, 3), (1.2, 0, -0.4))
    move(ring, "location", lambda t: (1.2 - 0.45 * t, -1.2 + 0.15 * t, 1.2))
    add("cone", (0.3, 2.2, 0.6), (0.45, 0.45, 0.6), paint("Checker", INK, CREAM, 3))


def orbit() -> None:
    """The camera circles a statue behind thin rails."""
    meadow()
    add("monkey", (0, 0, 1.4), (1.1, 1.1, 1.1), paint("Voronoi", TEAL, CREAM, 3))
    for i in range(24):
        add("cylinder", (2.4 * sin(i * pi / 12), 2.4 * cos(i * pi / 12), 0.7), (0.015, 0.015, 0.7),
            paint("Noise", INK, ORANGE, 5))
    arm = group()
    studio.camera((0, -6, 1.9), (pi / 2 - 0.1, 0, 0)).parent = arm
    move(arm, "rotation_euler", lambda t: (0, 0, 0.2 + 0.08 * t))


def garden() -> None:
    """A statue between lamps and leaves, on a floor that runs through the focus."""
    meadow()
    add("monkey", (0.3, 0, 0.75), (0.62, 0.62, 0.62), paint("Voronoi", TEAL, CREAM, 3), (0, 0, -0.4))
    luck = random.Random(3)
    for i in range(12):
        add("cylinder", (1.3 * i - 7, 3 + 2 * (i % 4), 1.5), (0.25, 0.25, 1.5), paint("Noise", INK, ORANGE, 2))
        add("uv_sphere", (luck.uniform(-4, 4), luck.uniform(5, 9), luck.uniform(1, 2.8)), (0.04, 0.04, 0.04),
            paint("Checker", CREAM, CREAM, 1, glow=40))
    for i in range(7):
        add("cone", (luck.uniform(-0.9, 0.9), luck.uniform(-3.2, -1.4), luck.uniform(0.3, 1.1)), (0.05, 0.05, 0.16),
            paint("Noise", ORANGE, CREAM, 6), (0, i, 0))
    studio.camera((0, -5, 0.8), lens=50)


def aisle() -> None:
    """Rails and columns at every distance, with the focus far down them."""
    meadow()
    for i in range(14):
        add("cube", (0.9 * (-1) ** i, 0.8 * i - 2.6, 0.7), (0.12, 0.12, 0.7), paint("Checker", CREAM, TEAL, 2.5))
        add("torus", (0.25 * sin(2 * i), 1.1 * i - 2, 0.9 + 0.3 * cos(i)), (0.14, 0.14, 0.14),
            paint("Noise", ORANGE, INK, 4), (pi / 2, 0, 0))
    studio.camera((0, -5, 0.8), lens=50)


def toys() -> None:
    """The small scene in tests/files/toys: a ball crosses behind a turning statue, as the camera tracks."""
    meadow()
    render = bpy.context.scene.render
    render.resolution_x, render.resolution_y = 192, 108
    statue = add("monkey", (0.7, -0.8, 1.1), (0.8, 0.8, 0.8), paint("Checker", TEAL, CREAM, 2))
    move(statue, "rotation_euler", lambda t: (0, 0.12 * t, 0.25 * t))
    ball = add("uv_sphere", (0, 0, 0), (0.6, 0.6, 0.6), paint("Checker", ORANGE, CREAM, 2))
    move(ball, "location", lambda t: (-0.6 + 0.9 * t, 0.8, 1.7 + 0.2 * t - 0.05 * t * t))
    move(studio.camera((0, -5, 1.4)), "location", lambda t: (0.12 * t, -5, 1.4))


SCENES = {scene.__name__: scene for scene in (carousel, avenue, debris, courtyard, orbit, garden, aisle, toys)}
LENSES = {"garden": (4.7, 0.3), "aisle": (7, 0.3)}  # the focus and the f-number
folder, *names = sys.argv[sys.argv.index("--") + 1:]
for name in names:
    out = Path(folder, name).resolve()
    out.mkdir(parents=True, exist_ok=True)
    SCENES[name]()
    if name in LENSES:
        studio.render_lens(out, *LENSES[name])
    else:
        studio.render_motion(out)
