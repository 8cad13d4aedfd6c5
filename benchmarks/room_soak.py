"""Whether the room pipeline's time and memory stay flat while people come and go.

python benchmarks/room_soak.py [--laps 10]

A lap is 16 s of film, in which six people cross the room. It is played again and again as time
runs on, so each lap is the same work, by people who get new ids. Results are written to files.
"""

import argparse
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from room_scenes import Film, on_one_core

from headwise.formats.attention_files import write_attention
from headwise.formats.tables import HEAD_COLUMNS, write_tables
from headwise.records import NANOSECONDS
from headwise.room.attention import Attention
from headwise.room.pipeline import RoomPipeline, warm_up
from headwise.simulation.party import Party
from headwise.simulation.routes import Stop, scripted
from headwise.training.pan import cached_model

PEOPLE, LAP_S = 6, 16


def visits(party):
    """In through one wall, a pause, and out through the opposite one."""
    (west, _), (east, _) = party.room.bounds
    for person, y in enumerate(np.linspace(-1.5, 1.5, PEOPLE)):
        start, end = (west - 0.5, east + 0.5)[:: (-1) ** person]
        x, at = 0.15 * start, 1.1 * person
        yield [Stop(at, start, y), Stop(at + 3, x, y), Stop(at + 6, x, y), Stop(at + 10, end, y)]


def later(frame_set, shift_ns):
    frames = tuple(replace(f, stamp_ns=f.stamp_ns + shift_ns) for f in frame_set.frames)
    return replace(frame_set, stamp_ns=frame_set.stamp_ns + shift_ns, frames=frames)


def resident_mb():
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--laps", type=int, default=10)
    parser.add_argument("--seed", type=int, default=1000)
    arguments = parser.parse_args()
    on_one_core()
    party = Party(arguments.seed, PEOPLE, LAP_S)
    film = Film(party, scripted(list(visits(party)), LAP_S, party.rate_hz))
    pipeline, attention = RoomPipeline(film.rig, cached_model(film.rig)), Attention(film.rig)
    warm_up(film.rig)

    print("Simulated\n lap  mean ms  p99 ms  MB gained  ids so far")
    start_mb, last_id = resident_mb(), 0
    with (
        tempfile.TemporaryDirectory() as folder,
        write_tables(Path(folder) / "heads.csv", HEAD_COLUMNS) as heads,
        write_attention(Path(folder), film.rig) as write_looks,
    ):
        for lap in range(arguments.laps):
            steps_ms = []
            for frame_set in film.frame_sets():
                started = time.perf_counter()
                states = pipeline.step(later(frame_set, lap * LAP_S * NANOSECONDS))
                heads.write(states)
                write_looks(attention.step(states))
                steps_ms.append(1000 * (time.perf_counter() - started))
                last_id = states.rows["id"].max(initial=last_id)
            times = f"{np.mean(steps_ms):9.2f}{np.percentile(steps_ms, 99):8.1f}"
            print(f"{lap + 1:4}{times}{resident_mb() - start_mb:11.1f}{last_id:12}", flush=True)


if __name__ == "__main__":
    main()
