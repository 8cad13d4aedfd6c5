"""What both recorders have in common: a folder of results, and its scores."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from headwise.errors import UNMET_STATUS, InputError
from headwise.evaluation.requirements import Requirement
from headwise.formats.outputs import Outputs
from headwise.formats.results import REPORT, RESULT_BAG
from headwise.formats.run_file import RunLog
from headwise.nodes.base import HeadwiseNode
from headwise.nodes.inputs import Input
from headwise.nodes.parameters import RemoteSettings
from headwise.nodes.playing import RECORDER
from headwise.report import writing
from headwise.settings import Settings, parameter

_ASK_EVERY_S = 0.25


@dataclass(frozen=True)
class RecorderSettings(Settings):
    out: str = parameter("", "The folder for the results; required", unit="path")
    overwrite: bool = parameter(False, "Replace earlier results there")
    write_bag: bool = parameter(True, f"Also write the results as the bag {RESULT_BAG}")
    truth: str = parameter("", "What to score a whole replay against", unit="path")
    require: tuple[str, ...] = parameter((), "Thresholds, such as tracking.mota>=0.9")

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.out:
            raise InputError("out is not set; add -p out:=FOLDER after --ros-args")
        for text in self.require:
            Requirement.parse(text)


class _Discarded(Exception):
    """Unwinds the writers, so that no file appears."""


class Recorder(HeadwiseNode, ABC):
    """Writes drafts as results come, and saves them when it ends.

    A player of this process finds it in `shared`, follows it through `on_progress`, and
    counts `frames` for it.
    """

    run: RunLog | None = None

    @abstractmethod
    def stage_settings(self) -> Sequence[Settings]:
        """For the run file."""

    def open_folder(self, files: Sequence[str], calibration: str) -> None:
        """Refuse a folder that is in use, before any work is done."""
        self.recording = settings = self.settings(RecorderSettings)
        self.shared[RECORDER] = self
        self.on_progress: Callable[[], None] = lambda: None
        self.frames, self.skipped = Counter[str](), Counter[str]()
        self.inputs: list[Input] = []
        self.stages: list[RemoteSettings] = []
        self.has_player = self.is_closed = False
        self._folder = Path(settings.out).expanduser()
        self._outputs = Outputs(self._folder, files, Path(calibration), settings.write_bag)
        self.writers = ExitStack()
        self.drafts = self.writers.enter_context(self._outputs.drafts(settings.overwrite))
        self.cleanup.callback(self._save_so_far)
        self._ending = self.create_guard_condition(self._conclude)
        self.every(_ASK_EVERY_S, self._ask_stages)

    def missing(self) -> str:
        """What it has yet to find of the graph, if anything."""
        for stage in self.stages:
            if stage.answer is None:
                return f"the parameters of {stage.node_name}"
        if not self.inputs:
            return "the rig"
        unheard = (source.health.component for source in self.inputs if not source.is_connected)
        return next((f"a publisher on {topic}" for topic in unheard), "")

    def conclude(self, frames: Mapping[str, int], skipped: Mapping[str, int]) -> None:
        """Save, score and end the process. Any thread may call it."""
        self.frames, self.skipped = Counter(frames), Counter(skipped)
        self._ending.trigger()

    def _ask_stages(self) -> None:
        for stage in self.stages:
            stage.ask()

    def _conclude(self) -> None:
        settings = self.recording
        try:
            if not self._save():
                raise InputError("the nodes gave no result; see their warnings above")
            if settings.truth or settings.require:
                scores = writing.evaluate(
                    self._folder,
                    settings.truth or None,
                    require=settings.require,
                    overwrite=settings.overwrite,
                )
                report = self._folder / REPORT
                print(*writing.headline(scores), f"Wrote {report}", sep="\n", flush=True)
                if not scores["passed"]:
                    raise SystemExit(UNMET_STATUS)
            self.outcome.set_result(None)
        except (InputError, SystemExit) as ending:
            self.outcome.set_exception(ending)

    def _save_so_far(self) -> None:
        if self.is_closed:
            return
        if self.has_player and any((self._folder / name).exists() for name in self._outputs.names):
            self._discard()
            self.get_logger().warning(f"stopped early, so {self._folder} is left as it was")
        elif self._save() and self.has_player:
            self.get_logger().warning("stopped early, so the results cover only the first part")

    def _save(self) -> bool:
        """Whether there was anything to save."""
        if not (self.run and self.run.steps):
            self._discard()
            return False
        self.is_closed = True
        with self.writers:
            self.run.write(self.stage_settings(), self.frames, self.skipped)
        print(self._outputs.announcement(), flush=True)
        return True

    def _discard(self) -> None:
        self.is_closed = True
        with suppress(_Discarded), self.writers:
            raise _Discarded
