"""What the commands that read footage and write results have in common."""

VIDEO = "annotated.mp4"


def share_cores() -> None:
    """Leave a core to the thread that decodes."""
    import cv2

    cv2.setNumThreads(max(cv2.getNumberOfCPUs() - 1, 1))
