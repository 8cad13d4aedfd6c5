"""`headwise demo swarm`: emulated drones through the real nodes."""

from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from headwise.ardrone.decoder import Decoder
from headwise.ardrone.emulator.clip import Clip
from headwise.ardrone.emulator.playback import Playback
from headwise.arrays import Image
from headwise.cli.console import progress_bars, reported
from headwise.drawing.swarm_picture import SwarmPicture
from headwise.errors import InputError
from headwise.evaluation.swarm_scores import score_swarm
from headwise.face.swarm_settings import FusionSettings
from headwise.face.swarm_tables import SwarmState
from headwise.face.tables import FACE_STATE
from headwise.formats.face_results import SWARM_FILE
from headwise.formats.results import result_folder
from headwise.formats.swarm_table import write_swarm
from headwise.formats.video_writer import write_video
from headwise.nodes.swarm_flight import Flight, fly_swarm
from headwise.records import NANOSECONDS, Frame, Table
from headwise.simulation.swarm import Swarm
from headwise.simulation.swarm_footage import swarm_clips
from headwise.simulation.swarm_truth import true_state

VIDEO = "swarm.mp4"
_PEOPLE = 3


def swarm_demo(out: Path, seed: int, seconds: float, overwrite: bool) -> None:
    with result_folder(out, [VIDEO, SWARM_FILE], overwrite) as drafts, progress_bars() as report:
        scene = Swarm(seed, _PEOPLE, seconds)
        clips = swarm_clips(scene, report)
        flight = fly_swarm(clips, lambda t: [scene.pose(d, t) for d in scene.drones], report)
        if not flight.ages_ms:
            raise InputError(
                "the nodes placed no drone in time; close other programs and try again"
            )
        states = [_shifted(state, scene.stamp_ns(0) - flight.start_ns) for state in flight.states]
        with write_swarm(drafts / SWARM_FILE) as table:
            for state in states:
                table.write(state)
        with write_video(drafts / VIDEO, scene.rate_hz) as film:
            pictures = _pictures(scene, clips, flight)
            for picture in reported(pictures, len(scene), "Drawing the video", report):
                film.write(picture)

    found = np.concatenate([state.drones.rows for state in states])
    scores = score_swarm(found, np.concatenate([true_state(scene, s).drones.rows for s in scene]))
    median_ms, slow_ms = np.percentile(flight.ages_ms, [50, 99])
    print(
        f"Simulated footage: {len(clips)} emulated drones at 1 to 3 m with simulated motion "
        f"capture, {len(scene)} frames each at 720p. Real drones are harder."
    )
    print(
        f"  Places     mean error {scores.angle_error_deg:.1f}° in angle, "
        f"{scores.range_error:.1%} in range, {100 * scores.height_error_m:.1f} cm in height"
    )
    print(
        f"  Timing     {scores.placed * scene.rate_hz:.1f} results a second for each drone, "
        f"{median_ms:.0f} ms after capture (median; 99% within {slow_ms:.0f} ms)"
    )
    print("Wrote", ", ".join(str(out / name) for name in (VIDEO, SWARM_FILE)))


def _shifted(state: SwarmState, shift_ns: int) -> SwarmState:
    rows = state.drones.rows.copy()
    rows["stamp_ns"] += shift_ns
    stamp_ns = state.drones.stamp_ns + shift_ns
    return SwarmState(Table(stamp_ns, rows), Table(stamp_ns, state.operator.rows), state.best)


def _pictures(scene: Swarm, clips: Mapping[str, Clip], flight: Flight) -> Iterator[Image]:
    """Every frame, under the newest results: a busy machine skips some."""
    picture = SwarmPicture(scene.lenses, FusionSettings().safe_distance)
    decoders = {name: Decoder() for name in clips}
    faces = {
        name: deque([Table(0, np.zeros(0, FACE_STATE)), *flight.faces[name]]) for name in clips
    }
    states = deque(flight.states)
    state = states[0]
    for index in range(len(scene)):
        stamp_ns = flight.start_ns + round(index * NANOSECONDS / scene.rate_hz)
        until_ns = stamp_ns + NANOSECONDS / scene.rate_hz / 2
        for lens in scene.lenses:
            tables = faces[lens.name]
            while len(tables) > 1 and tables[1].stamp_ns < until_ns:
                tables.popleft()
            packet = Playback(clips[lens.name], 0.0, False, 0.0).packet(index, "720p")
            if decoded := decoders[lens.name].newest([packet]):
                picture.show_faces(Frame(lens.name, stamp_ns, decoded.to_bgr()), lens, tables[0])
        rows = [state.drones.rows]
        while states and states[0].drones.stamp_ns < until_ns:
            news = states.popleft()
            state = replace(news, best=news.best or state.best)
            rows.append(news.drones.rows)
        yield picture.draw(replace(state, drones=Table(stamp_ns, np.concatenate(rows))))
