"""The check of a recording against its calibration."""

from dataclasses import dataclass, replace

from headwise.checking.diagnosis import Diagnosis, diagnose
from headwise.checking.findings import Cause, Finding, listed
from headwise.checking.sampling import Sample, Sampler
from headwise.formats.calibration_content import Calibration
from headwise.formats.sources import Source
from headwise.geometry.camera import Camera
from headwise.geometry.rig import MIN_CAMERAS
from headwise.progress import Progress, silent


@dataclass(frozen=True, eq=False)
class Inspection:
    """`cameras` are the calibrated ones that have footage."""

    calibration: Calibration
    cameras: list[Camera]
    sample: Sample
    diagnosis: Diagnosis

    def summary(self, start_s: float = 0.0) -> str:
        """`start_s` is where the source begins in the recording."""
        faults, confirmed = len(self.diagnosis.faults), self.diagnosis.confirmed
        length_s = max((s.times[-1] - s.times[0] for s in self.sample.surveys), default=0.0)
        line = f"{f'{faults} fault(s)' if faults else 'No fault'} in {len(self.cameras)} camera(s)"
        line += f", over {length_s:.1f} s from {start_s + self.sample.start_s:.1f} s"
        if confirmed and not faults:
            line += f": {listed(confirmed)} agree on where heads are"
        return line


def inspect_footage(
    source: Source, calibration: Calibration, report: Progress = silent
) -> Inspection:
    sampler = Sampler(source, calibration.cameras)
    findings, sample, diagnosis = list(sampler.findings()), Sample(0.0), Diagnosis([])
    if len(sampler.cameras) >= MIN_CAMERAS:
        calibration.rig(sampler.cameras, plausible=False)  # refuses missing poses, and too many
        sample = sampler.sample(report)
        diagnosis = diagnose(sampler.cameras, sample.surveys, sample.stamp_lags)
        if empty := tuple(name for name, frames in sample.frames.items() if not frames):
            evidence = (
                f"there is no readable picture of {listed(empty)} from {sample.start_s:.0f} s on"
            )
            findings.append(Finding(Cause.NO_FOOTAGE, empty, evidence, "copy or record it again"))
    findings = sorted(findings + diagnosis.findings, key=lambda finding: not finding.is_fault)
    return Inspection(calibration, sampler.cameras, sample, replace(diagnosis, findings=findings))
