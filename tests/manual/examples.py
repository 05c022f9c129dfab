#!/usr/bin/python3
"""examples.py PAGE...: runs the examples of those pages, with scratch files in the working folder.

A page's `sh` blocks run as one script, in a copy of the folder `inputs`, and so do its `python` and `js` blocks.
Its `c` blocks are compiled, and each chain of effects in `code` or on an indented line is applied to a picture.
It needs $SOURCE, $BUILD, a daemon and what inputs.sh makes. It prints what failed, and exits with 1.
"""
import contextlib
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
SOURCE, BUILD = Path(os.environ["SOURCE"]), Path(os.environ["BUILD"])

# The commands that are left out, as patterns for the start of a line.
LEFT_OUT = [
    r"(CC=clang )?\./dev ",  # These install packages and build.
    r"sudo ",
    r"dbus-send ",  # This needs KWin. e2e/kwin.c makes the same calls.
    r"echo .*\.shake",  # This needs Weston. e2e/weston.c writes to the same pipe.
    r"folder=\$\(mktemp(?s:.*)swaylock",  # This needs sway. e2e/lock.c takes it from the page.
    r"blurctl video photo.jpg pan.mp4 .*\n",  # This is slow, and e2e/video.c takes it from the page.
    r"blurctl apply .* shake:offset=20,roll=1$",  # Weston's module adds the trauma that this lacks.
]
REPLACED = {"./dev run": "blurctl", "1-100 101-200 201-300": "9-9 10-10 11-11", "1280x720": "96x64"}

# The gateway gets a free port in place of its default, which may be someone else's.
DEFAULT_ADDRESS = "127.0.0.1:8470"
SHELL_START = """set -euo pipefail
blurd-http() { command blurd-http --listen 127.0.0.1:8470 "$@"; }
curl() { command curl --fail --silent --show-error --noproxy '*' "$@"; }
"""


def blocks(page: str, language: str) -> list[str]:
    return re.findall(rf"^```{language}\n(.*?)^```$", page, re.M | re.S)


def shell_script(commands: list[str]) -> str:
    script = "".join(commands)
    for old, new in REPLACED.items():
        script = script.replace(old, new)
    script = re.sub(rf"^({'|'.join(LEFT_OUT)}).*\n", "", script, flags=re.M)
    return script and SHELL_START + script


def c_file(page: str) -> str:
    """Each block is a function's body, unless it defines a function itself."""
    return "".join(block if block.startswith("static") else f"void example_{i}(void) {{\n{block}}}\n"
                   for i, block in enumerate(blocks(page, "c")))


def chain_commands(page: str, effects: list[str]) -> list[str]:
    chain = rf"(?:--linear )?(?:{'|'.join(effects)}):[^`\n]+"
    found = dict.fromkeys(re.findall(rf"(?<=`){chain}(?=`)|(?<=^    ){chain}$", page, re.M))
    on_frames, on_picture = "blurctl sequence f%04d.exr out%d.ppm", "blurctl apply in.png out.ppm"
    return [f"{on_frames if re.search('blender|trail', text) else on_picture} {text}\n"
            for text in found if "…" not in text]  # A chain with an ellipsis is not whole.


def free_address() -> str:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"127.0.0.1:{listener.getsockname()[1]}"


def failure(command: list[str], file: str, script: str) -> str:
    """Runs the script in a new copy of the inputs, and ends what it left running. Returns its output if it fails."""
    shutil.rmtree("page", ignore_errors=True)
    shutil.copytree("inputs", "page", symlinks=True)
    environment = os.environ | {
        "HOME": os.getcwd(), "PYTHONPATH": f"{SOURCE}/client/python", "BLURD_LIBRARY": f"{BUILD}/lib/libblurd.so",
        "FREI0R_PATH": f"{BUILD}/lib/frei0r-1", "SLURM_ARRAY_TASK_ID": "1",
    }
    Path(file).write_text(script.replace(DEFAULT_ADDRESS, free_address()), "utf-8")
    with open("log", "w+", errors="replace") as log:
        process = subprocess.Popen([*command, f"../{file}"], cwd="page", env=environment, stdin=subprocess.DEVNULL,
                                   stdout=log, stderr=log, start_new_session=True)
        status = process.wait()
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGTERM)
        log.seek(0)
        return f"{log.read()[-1500:]}exit status {status}" if status else ""


def faults(paths: list[Path]):
    effects = re.findall(r"^(\w+)  ", subprocess.check_output(["blurctl", "effects"], text=True), re.M)
    compiler = ["cc", "-fsyntax-only", "-Werror", f"-I{SOURCE}/client/include", "-include", f"{HERE}/around.h"]
    for path in paths:
        page = path.read_text("utf-8")
        for command, file, script in [
            (["bash", "-x"], "commands.sh", shell_script(blocks(page, "sh"))),
            (["bash", "-x"], "chains.sh", shell_script(chain_commands(page, effects))),
            ([sys.executable, "-B"], "blocks.py", "".join(blocks(page, "python"))),
            (["env", "BLURD_SIGNING_KEY=a-key", "node"], "blocks.mjs", "".join(blocks(page, "js"))),
            (compiler, "blocks.c", c_file(page)),
        ]:
            if script and (output := failure(command, file, script)):
                yield f"{path.name}: an example failed:\n{output}"


if __name__ == "__main__":
    sys.exit("\n\n".join(faults([Path(argument) for argument in sys.argv[1:]])) or 0)
