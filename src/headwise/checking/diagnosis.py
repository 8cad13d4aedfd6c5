"""What is wrong with a rig, given a survey of each camera's footage."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from headwise.checking import pictures, placement
from headwise.checking.adjustment import adjusted
from headwise.checking.explanation import Explanation, agreement, explain
from headwise.checking.findings import Cause, Finding, listed
from headwise.checking.survey import OFTEN, Survey, fitted
from headwise.checking.timeline import RANGE, WEIGHT
from headwise.checking.trial import Trial, Verdict
from headwise.checking.wording import Wording, clock_findings
from headwise.geometry.camera import Camera
from headwise.geometry.rig import MIN_CAMERAS
from headwise.vision.sightings import guess_heads

_ENOUGH_HEADS = 0.12  # a moment, weighted by certainty
_CREDIBLE_SHARE, _MISFIT_SHARE = 0.4, 0.2  # of the heads that another camera should confirm
_POSE_CAUSES = (Cause.KNOCKED, Cause.DISAGREEMENT, Cause.INVERTED, Cause.CONVENTION, Cause.UNITS)
_UNCHECKED = "units, inverted poses, swapped streams, knocks and clock offsets"


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """`confirmed` names the cameras whose heads other views bear out, once any fault is mended.

    `verdict` holds those heads, and `mended` the streams' cameras without their faults.
    """

    findings: list[Finding]
    confirmed: tuple[str, ...] = ()
    mended: Sequence[Camera] = ()
    verdict: Verdict | None = None

    @property
    def faults(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.is_fault]


def diagnose(
    cameras: Sequence[Camera],
    surveys: Sequence[Survey],
    stamp_lags: Mapping[str, float] | None = None,
) -> Diagnosis:
    """`cameras` are as calibrated. `stamp_lags` are the offsets that the stamps alone suggest."""
    by_name = {camera.name: camera for camera in cameras}
    findings = [f for s in surveys if (f := pictures.blank_finding(s.name, s.thumbnails))]
    findings += pictures.copy_findings(_faultless(surveys, findings))
    findings += _frozen_findings(by_name, _faultless(surveys, findings))
    usable = _faultless(surveys, findings)
    diagnosis = Diagnosis(placement.placement_findings(cameras))
    if len(usable) >= MIN_CAMERAS:
        lags = np.array([(stamp_lags or {}).get(survey.name, 0.0) for survey in usable])
        trial = Trial([by_name[survey.name] for survey in usable], usable, lags)
        diagnosis = _by_heads(trial, diagnosis.findings)
    swapped = {name for f in diagnosis.findings if f.cause is Cause.SWAPPED for name in f.cameras}
    for survey in (s for s in surveys if s.name not in swapped):
        findings += _size_findings(by_name[survey.name], survey.size)
    findings += diagnosis.findings
    return replace(diagnosis, findings=sorted(findings, key=lambda finding: not finding.is_fault))


def _faultless(surveys: Sequence[Survey], findings: Sequence[Finding]) -> list[Survey]:
    blamed = {name for finding in findings if finding.is_fault for name in finding.cameras}
    return [survey for survey in surveys if survey.name not in blamed]


def _frozen_findings(cameras: Mapping[str, Camera], surveys: Sequence[Survey]) -> Iterator[Finding]:
    for survey in surveys:
        if span := pictures.stillness(survey.times, survey.thumbnails):
            meanwhile = [other.between(*span) for other in surveys if other is not survey]
            camera = cameras[survey.name]
            is_sure = any(_moves_in_view(s, cameras[s.name], camera) for s in meanwhile)
            yield pictures.frozen_finding(survey.name, is_sure)


def _by_heads(trial: Trial, static: list[Finding]) -> Diagnosis:
    explanation = explain(trial)
    verdict, names = explanation.verdict, [survey.name for survey in trial.surveys]
    shown, matched = agreement(trial, verdict)
    is_credible = matched.sum() >= max(_CREDIBLE_SHARE * shown.sum(), MIN_CAMERAS * _ENOUGH_HEADS)
    misfits = np.flatnonzero((matched < _CREDIBLE_SHARE * shown) & (shown > _ENOUGH_HEADS)).tolist()
    displaced = verdict.hypothesis.displaced
    # With enough cameras moved or left out, any calibration fits.
    if not is_credible or (len(displaced) > 1 and len({*displaced, *misfits}) > len(names) / 2):
        return Diagnosis(_without_agreement(trial, static))

    confirmed = matched >= np.maximum(_MISFIT_SHARE * shown, _ENOUGH_HEADS)
    mended = [camera for camera in trial.cameras(verdict.hypothesis.plain()) if camera]
    mended = [
        replace(c, name=name) for c, name in zip(mended, _lensed(trial, verdict), strict=True)
    ]
    findings = placement.baseline_findings(mended, _head_range(verdict))
    if (verdict.hypothesis.scales, verdict.hypothesis.readings) == (
        trial.sound.scales,
        trial.sound.readings,
    ):
        findings = placement.baseline_findings(trial.calibrated) or findings
    if not findings:
        findings = [*Wording(trial, explanation), *placement.coverage_findings(mended)]
        findings += placement.lone_inversions(mended, np.array(names)[~confirmed].tolist())
        named = {name for finding in findings for name in finding.cameras}
        for stream in np.flatnonzero(~confirmed).tolist():
            if names[stream] in _lensed(trial, verdict) and names[stream] not in named:
                findings.append(_unconfirmed(trial, explanation, stream))
        findings = _with_twins(trial, findings, [names[stream] for stream in misfits])
    return Diagnosis(findings, tuple(np.array(names)[confirmed].tolist()), mended, verdict)


def _lensed(trial: Trial, verdict: Verdict) -> list[str]:
    """The streams that their camera can have filmed."""
    pairs = enumerate(verdict.hypothesis.order)
    return [trial.surveys[stream].name for stream, camera in pairs if trial.lens(stream, camera)]


def _without_agreement(trial: Trial, static: list[Finding]) -> list[Finding]:
    given = adjusted(trial, trial.sound)
    findings = [*static, *clock_findings(trial, trial.sound)]
    witnesses = tuple(
        s.name for s in trial.surveys if s.sees_movement and s.name in _lensed(trial, given)
    )
    if len(witnesses) < MIN_CAMERAS:
        evidence = f"no two cameras saw a person, so {_UNCHECKED} may have gone unnoticed"
        remedy = "record somebody walking about, or choose another moment with --start"
        return [*findings, Finding(Cause.UNCHECKED, (), evidence, remedy, is_fault=False)]
    if not any(finding.is_fault for finding in static):
        findings = placement.baseline_findings(trial.calibrated, _head_range(given)) or findings
    if not any(finding.is_fault for finding in findings):
        evidence = f"{listed(witnesses)} see people but disagree on where, and no one cause fits"
        remedy = (
            "check that the calibration and the footage are of one rig and time, or recalibrate"
        )
        is_sure = bool(agreement(trial, given)[0].sum() > MIN_CAMERAS * _ENOUGH_HEADS)
        findings.append(Finding(Cause.DISAGREEMENT, witnesses, evidence, remedy, is_sure))
    return _with_twins(trial, findings)


def _unconfirmed(trial: Trial, explanation: Explanation, stream: int) -> Finding:
    """A camera that sees other people than the rest do in its view, or nobody."""
    verdict, survey = explanation.verdict, trial.surveys[stream]
    camera, name = trial.cameras(verdict.hypothesis)[stream], survey.name
    assert camera is not None
    expected = camera.sees(verdict.points).sum() / len(verdict.moments)
    if expected > 4 * _ENOUGH_HEADS and survey.sees_movement:
        evidence = f"{name} sees people, but not where the other cameras do"
        remedy = "check its lens, its pose, its clock and that it is not mirrored"
        return Finding(Cause.DISAGREEMENT, (name,), evidence, remedy)
    evidence = f"{name} shared too few heads with the others for its pose and clock to be checked"
    remedy = "record somebody walking through its view, or choose another moment with --start"
    return Finding(Cause.UNCHECKED, (name,), evidence, remedy, is_fault=False)


def _with_twins(
    trial: Trial, findings: list[Finding], misfits: Sequence[str] = ()
) -> list[Finding]:
    """A pose that was copied from another camera is the cause of whatever else is amiss with it."""
    if any(f.is_fault and (f.cause is Cause.BASELINE or not f.cameras) for f in findings):
        return findings
    misfits = [*misfits, *(n for f in findings if f.cause in _POSE_CAUSES for n in f.cameras)]
    unchecked = {name for f in findings if f.cause is Cause.UNCHECKED for name in f.cameras}
    misfits += [s.name for s in trial.surveys if s.name in unchecked and s.sees_movement]
    twins = list(placement.twin_findings(trial.calibrated, misfits, sorted(unchecked)))
    covered = {name for twin in twins if twin.is_fault for name in twin.cameras}
    others = [f for f in findings if f.cause is not Cause.BASELINE]
    return twins + [f for f in others if not covered & set(f.cameras)]


def _head_range(verdict: Verdict) -> float:
    """How far heads typically are from the cameras, by their size."""
    seen = verdict.sightings
    return (
        float(np.median(seen[..., RANGE][seen[..., WEIGHT] > 0]))
        if seen[..., WEIGHT].any()
        else 0.0
    )


def _moves_in_view(survey: Survey, camera: Camera, other: Camera) -> bool:
    """Whether the heads that move in one camera's survey are often in the other's view."""
    spots, lens = survey.moving_spots, fitted(camera, survey.size)
    seen = lens and other.sees(guess_heads(lens, spots["pixel"], spots["width_px"])).sum()
    return bool(seen and seen > OFTEN * len(survey.times))


def _size_findings(camera: Camera, size: tuple[int, int]) -> Iterator[Finding]:
    if size == (camera.width, camera.height):
        return
    evidence = (
        f"{camera.name} was calibrated at {camera.width} × {camera.height}, "
        f"but records {size[0]} × {size[1]}"
    )
    if fitted(camera, size) is None:
        remedy = "calibrate it at the size and orientation that it records"
        yield Finding(Cause.SIZE, (camera.name,), evidence, remedy)
    else:
        taken = "cropping" if camera.is_cropped_to(*size) else "resizing"
        remedy = f"that is taken for {taken}"
        yield Finding(Cause.RESIZED, (camera.name,), evidence, remedy, is_fault=False)
