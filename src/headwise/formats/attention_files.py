"""`attention.csv` and `groups.csv`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from headwise.formats.columns import Column, Count, Time
from headwise.formats.csv_file import write_csv
from headwise.geometry.rig import Rig
from headwise.records import Table
from headwise.room.episodes import Conversation, Episodes, Look

ATTENTION_FILE, GROUPS_FILE = "attention.csv", "groups.csv"
_SPAN = (Time("start", "start_ns"), Time("end", "end_ns"))
LOOK_COLUMNS = (*_SPAN, Count("id"), Column("target"), Count("mutual"))
GROUP_COLUMNS = (*_SPAN, Column("members"))


@contextmanager
def write_attention(folder: Path, rig: Rig) -> Iterator[Callable[[Table], None]]:
    """Yield a function that takes `attention` tables in order. Rows appear as episodes end."""
    episodes = Episodes(rig)
    with (
        write_csv(folder / ATTENTION_FILE, LOOK_COLUMNS) as look_file,
        write_csv(folder / GROUPS_FILE, GROUP_COLUMNS) as group_file,
    ):

        def write(looks: list[Look], conversations: list[Conversation]) -> None:
            for look in looks:
                look_file.write(vars(look))
            for talk in conversations:
                group_file.write({**vars(talk), "members": " ".join(map(str, talk.members))})

        yield lambda attention: write(*episodes.add(attention))
        write(*episodes.finish())
