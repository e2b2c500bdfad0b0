from ownhand.formats import OUTPUTS
from ownhand.style import builtin_style
from ownhand.v1.synthesis_pb2 import WriteRequest
from ownhand_services.runtime import warming
from ownhand_services.runtime.process import Runtime
from ownhand_services.runtime.serving import serve
from ownhand_services.synthesis.digits import Digits
from ownhand_services.synthesis.merging import Merging
from ownhand_services.synthesis.order import INK_FORMATS, Order
from ownhand_services.synthesis.service import Synthesis
from ownhand_services.synthesis.styles import Styles


def warm() -> None:
    _warm_writing()
    _warm_digits()


def run(runtime: Runtime) -> None:
    styles = Styles(runtime)
    _warm_writing()
    warming.warm_without_waiting(_warm_digits)
    styles.keep_fresh()
    serve(runtime, {"SynthesisService": Synthesis(styles), "MergeService": Merging(styles), "DigitService": Digits()})


def _warm_writing() -> None:
    for format in (*INK_FORMATS, *OUTPUTS):
        Order.of(WriteRequest(format=format), "", builtin_style()).write(warming.TEXT, 0)


def _warm_digits() -> None:
    Digits().warm()
