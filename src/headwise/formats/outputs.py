"""Which files a run saves, and which of an earlier run's it replaces."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from headwise.formats.results import METRICS, REPORT, RESULT_BAG, result_folder
from headwise.formats.run_file import RUN_FILES, TIMING_FILE


class Outputs:
    """`names` lacks a rig file that is the `calibration` itself, which must stay as it is."""

    def __init__(
        self,
        folder: Path,
        files: Sequence[str],
        calibration: Path | None,
        bag: bool,
        timing: bool = False,
    ) -> None:
        given = calibration and calibration.resolve()
        self.folder = folder
        self.names = [name for name in files if (folder / name).resolve() != given]
        self.names += [RESULT_BAG] * bag + [TIMING_FILE] * timing

    def drafts(self, overwrite: bool) -> AbstractContextManager[Path]:
        """A scratch folder, from which the files are saved together."""
        return result_folder(self.folder, self.names, overwrite, self._outdated())

    def announcement(self) -> str:
        return "Wrote " + ", ".join(str(self.folder / name) for name in self.names)

    def _outdated(self) -> list[str]:
        """The extras of the run that is replaced; none if they may be somebody else's."""
        runs = {name for name in RUN_FILES.values() if (self.folder / name).exists()}
        if not runs or not runs.issubset(self.names):
            return []
        is_evaluated = all((self.folder / name).exists() for name in (METRICS, REPORT))
        extras = [RESULT_BAG, TIMING_FILE] + [METRICS, REPORT] * is_evaluated
        return [name for name in extras if name not in self.names]
