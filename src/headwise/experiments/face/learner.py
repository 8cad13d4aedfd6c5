"""A regressor in the place that LWPR has in a face model: mirrored, correcting a first estimate."""

import numpy as np

from headwise.arrays import Floats
from headwise.experiments.face.faces import Faces
from headwise.experiments.face.regressors import Regressor
from headwise.experiments.tuning import Parameters, climb
from headwise.face.inputs import DescriptorInputs, HaarInputs, mirrored
from headwise.face.model import OUTPUTS


class Learner:
    """Estimates `yaw` or `log_distance`. Inputs are standardised on the unlabelled `pool`."""

    def __init__(self, regressor: Regressor, features: str, pool: Faces, output: str) -> None:
        self._regressor, self._output = regressor, output
        self._mirror = -1.0 if output == "yaw" else 1.0
        scores = pool.scores[pool.is_found]
        self._inputs = HaarInputs() if features == "haar" else DescriptorInputs.fitted_to(scores)
        samples = self._inputs(np.concatenate([scores, mirrored(scores)]))
        self._mean, self._spread = samples.mean(axis=0), samples.std(axis=0) + 1e-9

    def tuned(self, training: Faces, validation: Faces, reach: int) -> Parameters:
        def score(parameters: Parameters) -> float:
            return -float(np.nanmean(self.errors(training, validation, parameters)))

        return climb(self._regressor.start, score, reach)

    def errors(self, training: Faces, test: Faces, parameters: Parameters) -> Floats:
        """Absolute errors on `test`, NaN for lost faces. Every training face must be found."""
        misses = self._misses(training)
        outputs = np.column_stack([misses, self._mirror * misses]).ravel()
        predict = self._regressor.fit(self._samples(training), outputs, parameters)
        found, errors = test[test.is_found], np.full(len(test), np.nan)
        corrections = predict(self._samples(found)).reshape(-1, 2) @ (0.5, self._mirror / 2)
        errors[test.is_found] = np.abs(corrections - self._misses(found))
        return errors

    def _samples(self, faces: Faces) -> Floats:
        """Each face, and then its mirror image."""
        in_turn = np.column_stack([faces.scores, mirrored(faces.scores)]).ravel()
        return (self._inputs(in_turn) - self._mean) / self._spread

    def _misses(self, faces: Faces) -> Floats:
        truth = faces.yaws if self._output == "yaw" else np.log(faces.distances)
        return truth - self._inputs.first_estimate(faces.scores)[:, OUTPUTS.index(self._output)]
