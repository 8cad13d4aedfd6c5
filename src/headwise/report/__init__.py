"""`metrics.json` and `report.html`: a folder of results, described and scored."""

from headwise.evaluation.pose_truth import PoseChoice
from headwise.report.writing import evaluate, headline

__all__ = ["PoseChoice", "evaluate", "headline"]
