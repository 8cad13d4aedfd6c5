"""Training a rig's pan model in a child process, so that a node stays small and responsive."""

import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import ExitStack
from pathlib import Path

from headwise.errors import InputError
from headwise.formats.calibration import read_rig, write_rig
from headwise.geometry.rig import Rig
from headwise.room.pan_model import PanModel


def start_training(rig: Rig, report: Callable[[str], None], cleanup: ExitStack) -> Future[PanModel]:
    """`report` gets lines of progress, on another thread. `cleanup` ends the child."""
    folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="headwise-model-")))
    write_rig(folder / "rig.yaml", rig)
    # In a session of its own, it does not hear Ctrl-C. If we are killed, its next line ends it.
    child = subprocess.Popen(
        [sys.executable, "-m", __name__, str(folder)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        encoding="utf-8",
        start_new_session=True,
    )
    model: Future[PanModel] = Future()

    def follow() -> None:
        line = ""
        with child:
            for line in child.stdout or ():
                report(line.strip())
        try:
            if child.returncode:
                raise InputError(f"no pan model could be trained: {line.strip()}")
            model.set_result(PanModel.load(folder / "model.npz"))
        except InputError as error:
            model.set_exception(error)

    thread = threading.Thread(target=follow, name="training")
    thread.start()
    cleanup.callback(thread.join)
    cleanup.callback(child.terminate)
    return model


def _train(folder: Path) -> None:
    from headwise.training.pan import cached_model  # it brings the whole simulator with it

    def report(what: str, done: float) -> None:
        print(f"{what}: {done:.0%}", flush=True)

    try:
        cached_model(read_rig(folder / "rig.yaml", plausible=False), report).save(
            folder / "model.npz"
        )
    except InputError as error:
        print(error)
        sys.exit(1)


if __name__ == "__main__":
    _train(Path(sys.argv[1]))
