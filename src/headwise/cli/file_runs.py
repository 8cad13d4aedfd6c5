"""What the commands that read footage and write results have in common."""

import os

VIDEO = "annotated.mp4"


def share_cores() -> None:
    """Leave a core to the thread that decodes. Call it before numpy is imported."""
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # the matrices are small, and BLAS's pool spins
    import cv2

    cv2.setNumThreads(max(cv2.getNumberOfCPUs() - 1, 1))
