"""The packaged networks, run through ONNX Runtime on one thread."""

import os
from functools import cache
from pathlib import Path
from typing import Any

from headwise.arrays import Floats

PACKAGED_WEIGHTS = Path(__file__).parents[1] / "weights"
WEIGHTS = Path(os.environ.get("HEADWISE_WEIGHTS", PACKAGED_WEIGHTS))
HEAD_WIDTH_M = 0.155
"""The width of an average head, which turns apparent size into distance."""


class Network:
    """One ONNX network, with one input and one output."""

    def __init__(self, path: Path) -> None:
        self._session = _session(path.read_bytes())
        self._input = self._session.get_inputs()[0].name

    def __call__(self, batch: Floats) -> Floats:
        outputs: Floats = self._session.run(None, {self._input: batch})[0]
        return outputs


@cache
def _session(model: bytes) -> Any:
    # Its makers' builds report usage over the internet, unless this is set before they load.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # it would keep a plan for every size of tile and batch
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
