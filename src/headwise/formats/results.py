"""A command's results, which appear together and replace nothing unasked."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from headwise.errors import InputError

BAG, RESULT_BAG = "bag", "result_bag"  # of footage and of results; the only ones that are folders
METRICS, REPORT = "metrics.json", "report.html"


@contextmanager
def result_folder(
    folder: Path, names: Sequence[str], overwrite: bool, outdated: Sequence[str] = ()
) -> Iterator[Path]:
    """Yield a scratch folder to write `names` in; move them to `folder` if the block succeeds.

    Entering refuses whatever would stop them from being saved, so enter before the work starts.
    Overwriting also removes the `outdated`, which would pass for this run's.
    """
    _check_free(folder, names, overwrite)
    created = [path for path in (folder, *folder.parents) if not path.exists()]
    try:
        with _scratch_in(folder) as scratch:
            drafts = Path(scratch) / "new"
            drafts.mkdir()
            yield drafts
            _check_free(folder, names, overwrite)  # another run may have finished meanwhile
            stale = [name for name in outdated if overwrite and _is_result(folder / name)]
            try:
                _move_in(drafts, folder, names, stale)
            except (KeyboardInterrupt, SystemExit):  # half a set of results is worse than a delay
                _move_in(drafts, folder, [n for n in names if (drafts / n).exists()], stale)
                raise
    except BaseException:
        with suppress(OSError):
            for path in created:
                path.rmdir()
        raise


def _move_in(drafts: Path, folder: Path, names: Sequence[str], stale: Sequence[str]) -> None:
    for name in (*stale, *names):
        is_in_the_way = (folder / name).is_dir()  # a rename cannot replace a folder
        if is_in_the_way or (name in stale and (folder / name).exists()):
            (folder / name).rename(drafts.with_name(f"old-{name}"))
        if name in names:
            (drafts / name).replace(folder / name)


def _is_result(path: Path) -> bool:
    return path.is_file() or (path.name in (BAG, RESULT_BAG) and (path / "metadata.yaml").is_file())


def _scratch_in(folder: Path) -> tempfile.TemporaryDirectory[str]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        return tempfile.TemporaryDirectory(prefix=".partial-", dir=folder)
    except OSError as error:
        cause = "it is a file" if folder.is_file() else error.strerror
        raise InputError(f"cannot write in {folder}: {cause}; choose another --out") from error


def _check_free(folder: Path, names: Sequence[str], overwrite: bool) -> None:
    for path in (folder / name for name in names):
        if path.is_dir() and not _is_result(path):
            raise InputError(f"{path} is a folder that is in the way; choose another --out")
        if path.exists() and not overwrite:
            raise InputError(f"{path} exists; add --overwrite, or choose another --out")
