"""What the commands that read footage and write results have in common."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

VIDEO = "annotated.mp4"
_EVALUATION = ("metrics.json", "report.html")


def share_cores() -> None:
    """Leave a core to the thread that decodes. Call it before numpy is imported."""
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # the matrices are small, and BLAS's pool spins
    import cv2

    cv2.setNumThreads(max(cv2.getNumberOfCPUs() - 1, 1))


@dataclass(frozen=True)
class Outputs:
    """Where a run's files go, and which of the optional ones are wanted."""

    folder: Path
    overwrite: bool
    bag: bool
    timing: bool
    calibration: Path | None

    @contextmanager
    def drafts(self, files: Sequence[str]) -> Iterator[Path]:
        """A scratch folder, from which `files` and the optional ones are saved together."""
        from headwise.formats.results import RESULT_BAG, result_folder
        from headwise.formats.run_file import RUN_FILE, TIMING_FILE

        names = self._names(files)
        extras = (
            (RESULT_BAG, TIMING_FILE, *_EVALUATION) if (self.folder / RUN_FILE).exists() else ()
        )
        outdated = [name for name in extras if name not in names]
        with result_folder(self.folder, names, self.overwrite, outdated) as drafts:
            yield drafts

    def announce(self, files: Sequence[str]) -> None:
        print("Wrote", ", ".join(str(self.folder / name) for name in self._names(files)))

    def _names(self, files: Sequence[str]) -> list[str]:
        """Less a rig file that is the calibration itself, which must stay as the user wrote it."""
        from headwise.formats.results import RESULT_BAG
        from headwise.formats.run_file import TIMING_FILE

        given = self.calibration and self.calibration.resolve()
        names = [name for name in files if (self.folder / name).resolve() != given]
        return names + [RESULT_BAG] * self.bag + [TIMING_FILE] * self.timing
