from ownhand_client.inks import to_message
from ownhand_services.runtime.process import Runtime
from ownhand_services.runtime.serving import serve
from ownhand_services.runtime.warming import practice_lines
from ownhand_services.segmentation.reading import Reading
from ownhand_services.segmentation.service import Segmentation, segmented


def warm() -> None:
    for ink in practice_lines():
        segmented(to_message(ink))


def run(runtime: Runtime) -> None:
    warm()
    serve(runtime, {"SegmentationService": Segmentation(), "ReadingService": Reading()})
