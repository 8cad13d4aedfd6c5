"""An inspection, in two pictures."""

import numpy as np

from headwise.arrays import Floats, Image
from headwise.checking.inspection import Inspection
from headwise.checking.survey import Survey, fitted
from headwise.drawing.check_view import AS_CALIBRATED, MENDED, CheckView, sheet
from headwise.drawing.coverage_map import CoverageMap
from headwise.geometry.aim import aim_point
from headwise.geometry.camera import Camera
from headwise.geometry.coverage import STANDING_HEAD_M
from headwise.geometry.rig import MIN_CAMERAS
from headwise.records import NANOSECONDS, FrameSet
from headwise.room.levelling import level_rig


class Illustration:
    """The floor and the map are those of the rig as mended, where the diagnosis knows how."""

    def __init__(self, inspection: Inspection, up: str = "auto") -> None:
        self._inspection, diagnosis = inspection, inspection.diagnosis
        sizes = {survey.name: survey.size for survey in inspection.sample.surveys}
        cameras = {camera.name: camera for camera in inspection.cameras}
        self._given = {name: fitted(cameras[name], size) for name, size in sizes.items()}
        self._mended = {camera.name: camera for camera in diagnosis.mended}
        best = {name: c for name, c in (self._given | self._mended).items() if c is not None}
        self._rig = None
        if len(best) >= MIN_CAMERAS:
            rig = inspection.calibration.rig(list(best.values()), plausible=False)
            rows = zip(*(inspection.sample.frames[name] for name in best), strict=False)
            self._rig = level_rig(rig, (FrameSet(row[0].stamp_ns, row) for row in rows), up)

    def views(self) -> Image:
        return sheet([self._view(survey) for survey in self._inspection.sample.surveys])

    def coverage(self) -> Image:
        if self._rig is None:
            return sheet([])
        heads = self._heads()
        height_m = float(np.median(heads[:, 2])) if len(heads) else STANDING_HEAD_M
        note = ", once mended" if any(map(self._is_mended, self._mended)) else ""
        return CoverageMap(self._rig, height_m, heads).picture(note)

    def _view(self, survey: Survey) -> Image:
        diagnosis, name = self._inspection.diagnosis, survey.name
        frames = self._inspection.sample.frames[name]
        frame = frames[len(frames) // 4]
        time_s = frame.stamp_ns / NANOSECONDS
        view, spots = CheckView(frame.image), survey.spots[np.searchsorted(survey.times, time_s)]
        if self._rig and (given := self._given[name]):
            centre = aim_point(self._rig.cameras)
            if self._is_mended(name):
                view.floor(self._levelled(self._mended[name]), centre, MENDED)
            view.floor(self._levelled(given), centre, AS_CALIBRATED)
            view.expected(self._levelled(given), self._heads(time_s))
        view.found(spots["pixel"], spots["width_px"])
        faults = [f for f in diagnosis.faults if name in f.cameras or not f.cameras]
        view.title(name, [fault.cause.value for fault in faults])
        return view.canvas

    def _is_mended(self, name: str) -> bool:
        given, mended = self._given[name], self._mended.get(name)
        if given is None or mended is None:
            return False
        first, second = (np.c_[camera.rotation, camera.translation] for camera in (given, mended))
        return not np.allclose(first, second, atol=1e-3)

    def _levelled(self, camera: Camera) -> Camera:
        assert self._rig is not None
        return camera.at(*self._rig.level.pose_in(camera.rotation.T, camera.position))

    def _heads(self, time_s: float | None = None) -> Floats:
        """Those that the views agree on: all, or those of one moment."""
        verdict = self._inspection.diagnosis.verdict
        if not (verdict and self._rig):
            return np.empty((0, 3))
        points = verdict.points
        if time_s is not None:
            points = points[verdict.members[:, 0] == np.abs(verdict.moments - time_s).argmin()]
        return self._rig.level.points_in(points)
