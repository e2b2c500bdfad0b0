from ownhand_client.inks import to_message
from ownhand_services.runtime.process import Runtime
from ownhand_services.runtime.serving import serve
from ownhand_services.runtime.warming import practice_lines, warm_without_waiting
from ownhand_services.segmentation.reading import Reading
from ownhand_services.segmentation.service import Segmentation, segmented


def warm() -> None:
    _warm_segmenting()
    _warm_reading()


def run(runtime: Runtime) -> None:
    _warm_segmenting()
    warm_without_waiting(_warm_reading)
    serve(runtime, {"SegmentationService": Segmentation(), "ReadingService": Reading()})


def _warm_segmenting() -> None:
    for ink in practice_lines():
        segmented(to_message(ink))


def _warm_reading() -> None:
    Reading().warm()
