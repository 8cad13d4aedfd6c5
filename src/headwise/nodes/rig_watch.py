"""What `headwise check` would say of a running rig, on `/diagnostics`."""

from collections.abc import Mapping

from headwise.checking.watch import Watch
from headwise.geometry.rig import Rig
from headwise.nodes.base import HeadwiseNode
from headwise.records import FrameSet, Table


class RigWatch:
    """Keeps the status `rig`: an error for a diagnosed fault, and a warning for a doubt."""

    def __init__(self, node: HeadwiseNode, rig: Rig) -> None:
        self._watch, self._health = Watch(rig), node.health("rig")
        self._distrusted: Mapping[str, str] = {}
        self._report()
        node.every(0.5, self._report)

    def observe(self, frame_set: FrameSet, heads: Table, distrusted: Mapping[str, str]) -> None:
        """`distrusted` gives the tracker's cause for each camera that it leaves out."""
        self._distrusted = distrusted
        self._watch.step(frame_set, heads, distrusted)

    def _report(self) -> None:
        self._watch.collect()
        findings, health = self._watch.findings, self._health
        health.fault = ". ".join(str(finding) for finding in findings if finding.is_fault)
        doubts = [str(finding) for finding in findings if not finding.is_fault]
        doubts += [f"{name} is not used: {cause}" for name, cause in self._distrusted.items()]
        if health.fault:
            health.log("fault", health.fault)
        elif doubts:
            health.trouble("doubts", ". ".join(doubts), count=0)
        health.values["distrusted"] = ", ".join(self._distrusted)
        health.counts["handled"] = self._watch.surveys_done
