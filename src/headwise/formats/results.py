"""A command's results, which appear together and replace nothing unasked."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from headwise.errors import InputError
from headwise.formats.bag_source import is_bag

BAG = "bag"  # the one result that is a folder


@contextmanager
def result_folder(folder: Path, names: Sequence[str], overwrite: bool) -> Iterator[Path]:
    """Yield a scratch folder to write `names` in; move them to `folder` if the block succeeds.

    Entering refuses whatever would stop them from being saved, so enter before the work starts.
    """
    _check_free(folder, names, overwrite)
    created = [path for path in (folder, *folder.parents) if not path.exists()]
    try:
        with _scratch_in(folder) as scratch:
            drafts = Path(scratch) / "new"
            drafts.mkdir()
            yield drafts
            _check_free(folder, names, overwrite)  # another run may have finished meanwhile
            for name in names:
                if (folder / name).is_dir():  # a rename cannot replace a folder
                    (folder / name).rename(Path(scratch) / f"old-{name}")
                (drafts / name).replace(folder / name)
    except BaseException:
        with suppress(OSError):
            for path in created:
                path.rmdir()
        raise


def _scratch_in(folder: Path) -> tempfile.TemporaryDirectory[str]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        return tempfile.TemporaryDirectory(prefix=".partial-", dir=folder)
    except OSError as error:
        cause = "it is a file" if folder.is_file() else error.strerror
        raise InputError(f"cannot write in {folder}: {cause}; choose another --out") from error


def _check_free(folder: Path, names: Sequence[str], overwrite: bool) -> None:
    for path in (folder / name for name in names):
        if path.is_dir() and not (path.name == BAG and is_bag(path)):
            raise InputError(f"{path} is a folder that is in the way; choose another --out")
        if path.exists() and not overwrite:
            raise InputError(f"{path} exists; add --overwrite, or choose another --out")
