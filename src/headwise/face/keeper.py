"""A face model that learns while it runs, and the file that keeps it."""

import os
from dataclasses import dataclass
from pathlib import Path

from headwise.errors import InputError
from headwise.face.model import FaceModel
from headwise.face.settings import FEATURES
from headwise.settings import Settings, parameter
from headwise.vision.network import WEIGHTS


@dataclass(frozen=True)
class KeeperSettings(Settings):
    model: str = parameter("", "The face model to start from; else the packaged one", unit="path")
    features: str = parameter(FEATURES[0], "Which packaged model to take", choices=FEATURES)
    save_to: str = parameter(
        "", "Where the model is kept once it has learnt; a later run goes on from it", unit="path"
    )
    save_period: float = parameter(
        10.0, "How often a changed model is saved", unit="s", limits=(0.1, 86400.0)
    )


class ModelKeeper:
    """A file at `save_to` is loaded first, so nothing but a face model is ever replaced."""

    def __init__(self, settings: KeeperSettings) -> None:
        self.path = Path(settings.save_to).expanduser().resolve() if settings.save_to else None
        if self.path:
            _check_destination(self.path)
        if self.path and self.path.exists():
            self.model = FaceModel.load(self.path)
        elif settings.model:
            self.model = FaceModel.load(Path(settings.model))
        else:
            self.model = FaceModel.packaged(settings.features)

    def save(self) -> None:
        """Atomically."""
        if self.path is None:
            raise InputError("what is learnt will be lost; set save_to to a file to keep it in")
        try:
            self.model.save(self.path)
        except OSError as error:
            raise InputError(f"cannot save {self.path}: {error.strerror}; free it") from error


def _check_destination(path: Path) -> None:
    # A symlink build links each packaged file, so the folder alone does not tell.
    packaged = [entry.resolve() for entry in WEIGHTS.iterdir()]
    if path in packaged or path.is_relative_to(WEIGHTS.resolve()):
        raise InputError(f"save_to is {path}, among the packaged models; choose a file of your own")
    folder = next(parent for parent in path.parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise InputError(f"cannot write in {folder}; choose another save_to")
