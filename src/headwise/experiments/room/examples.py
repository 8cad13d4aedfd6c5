"""What a classifier is given of each head."""

from dataclasses import dataclass

import numpy as np

from headwise.arrays import Bools, Floats, Ints
from headwise.experiments.room.arco import covariance_features
from headwise.experiments.room.heads import VIEWS, Heads, Split
from headwise.geometry.angles import PAN_CLASSES, pan_class
from headwise.room.consensus import consensus
from headwise.room.pan_inputs import base_scores, pan_inputs


@dataclass(frozen=True, eq=False)
class Examples:
    features: Floats
    pans: Floats
    regions: Ints
    base_scores: Floats  # per class; with the descriptor, FEGA-MTL learns to correct these

    def __len__(self) -> int:
        return len(self.pans)

    def __getitem__(self, which: Ints | Bools) -> "Examples":
        return Examples(*(values[which] for values in vars(self).values()))

    @property
    def classes(self) -> Ints:
        return pan_class(self.pans)

    @property
    def with_constant(self) -> Floats:
        """The features for a method that has no intercept."""
        return np.column_stack([self.features, np.ones(len(self))])

    def accuracy(self, predicted: Ints) -> float:
        return float(np.mean(predicted == self.classes))


def examples_of(split: Split, features: str, views: int = VIEWS) -> list[Examples]:
    """Each part's examples, centred on the pool's mean. Only HOG comes with fewer views."""
    parts = [_examples(heads, features, views) for heads in split]
    mean = parts[0].features.mean(axis=0)
    for part in parts:
        np.subtract(part.features, mean, out=part.features)
    return parts


def _examples(heads: Heads, features: str, views: int) -> Examples:
    agreed = consensus(heads.rows)
    if features == "hog":
        values = heads.rows["hog"].reshape(len(heads), VIEWS, -1)[:, :views]
    elif features == "covariance":
        values = covariance_features(heads.crops)
    else:
        values = pan_inputs(features, heads.rows, agreed)
    base = np.broadcast_to(base_scores(features, agreed), (len(heads), PAN_CLASSES))
    return Examples(
        values.reshape(len(heads), -1).astype(np.float32), heads.pans, heads.regions, base
    )
