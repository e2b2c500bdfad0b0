from collections.abc import Iterator

from ownhand.errors import OwnhandError
from ownhand.formats import OUTPUTS
from ownhand.layout import PAPERS
from ownhand.style import builtin_names
from ownhand.synthesis import item_seed
from ownhand.v1 import synthesis_pb2 as pb
from ownhand_client.contract import MAX_BATCH_CHARACTERS, MAX_BATCH_TEXTS
from ownhand_services.runtime.calls import Call
from ownhand_services.runtime.errors import blaming, invalid
from ownhand_services.synthesis.converting import converted
from ownhand_services.synthesis.order import Order
from ownhand_services.synthesis.styles import Styles


class Synthesis:
    def __init__(self, styles: Styles) -> None:
        self.styles = styles

    def Write(self, request: pb.WriteRequest, call: Call) -> pb.WriteResponse:
        order = Order.of(request, *self.styles.get(call, request.style))
        with blaming("text"):
            return order.write(request.text, request.seed)

    def WriteBatch(self, request: pb.WriteBatchRequest, call: Call) -> Iterator[pb.WriteBatchResponse]:
        if len(request.texts) > MAX_BATCH_TEXTS or sum(map(len, request.texts)) > MAX_BATCH_CHARACTERS:
            raise invalid("texts", f"the limit is {MAX_BATCH_TEXTS:,} texts and {MAX_BATCH_CHARACTERS:,} characters")
        if request.first_index + len(request.texts) > 2**32:
            raise invalid("first_index", "is too large")
        order = Order.of(request, *self.styles.get(call, request.style))
        for index, text in enumerate(request.texts, request.first_index):
            # A batch can outlast its writer, and must stop when they are deleted.
            self.styles.get(call, order.style_name)
            try:
                yield pb.WriteBatchResponse(index=index, written=order.write(text, item_seed(request.seed, index)))
            except OwnhandError as error:
                yield pb.WriteBatchResponse(index=index, problem=str(error))

    def Convert(self, request: pb.ConvertRequest, call: Call) -> pb.ConvertResponse:
        return converted(request)

    def GetCatalog(self, request: pb.GetCatalogRequest, call: Call) -> pb.Catalog:
        return pb.Catalog(
            styles=builtin_names(),
            formats=[
                pb.Catalog.Format(name=output.name, extension=output.extension, media_type=output.media_type)
                for output in OUTPUTS.values()
            ],
            papers=[
                pb.Catalog.Paper(name=name, width=width, height=height) for name, (width, height) in PAPERS.items()
            ],
        )
