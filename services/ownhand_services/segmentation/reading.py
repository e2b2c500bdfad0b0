from typing import cast

from ownhand.perception import Lexicon, analyze, draw_analysis, recognize
from ownhand.perception.results import MODES, Mode, check_options
from ownhand.v1 import reading_pb2 as pb
from ownhand.v1.route_pb2 import File
from ownhand_client.inks import from_message, to_message
from ownhand_services.runtime.calls import Call
from ownhand_services.runtime.errors import blaming
from ownhand_services.runtime.warming import practice_lines


class Reading:
    def Recognize(self, request: pb.RecognizeRequest, call: Call) -> pb.Recognition:
        mode, best = cast(Mode, request.mode or "text"), request.best or 1
        with blaming("mode"):
            check_options(mode, bool(request.lexicon), 1)
        with blaming("best"):
            check_options(mode, False, best)
        with blaming("lexicon"):
            lexicon = Lexicon(request.lexicon) if request.lexicon else None
        with blaming("ink"):
            read = recognize(from_message(request.ink), mode, lexicon, best)
        return pb.Recognition(
            text=read.text,
            confidence=read.confidence,
            readings=[pb.Reading(text=text, probability=p, char=char.tolist()) for text, p, char in read.readings],
            digits=[pb.DigitReading(position=at, probabilities=chances.tolist()) for at, chances in read.digits],
            problem=read.problem,
        )

    def Analyze(self, request: pb.AnalyzeRequest, call: Call) -> pb.Analysis:
        with blaming("ink"):
            return pb.Analysis(**analyze(from_message(request.ink)).to_object())

    def DrawAnalysis(self, request: pb.DrawAnalysisRequest, call: Call) -> pb.DrawAnalysisResponse:
        with blaming("ink"):
            picture = draw_analysis(analyze(from_message(request.ink)))
        return pb.DrawAnalysisResponse(file=File(data=picture, media_type="image/svg+xml"))

    def warm(self) -> None:
        ink, call = to_message(practice_lines()[0]), Call("")
        for mode in MODES:
            self.Recognize(pb.RecognizeRequest(ink=ink, mode=mode), call)
        self.DrawAnalysis(pb.DrawAnalysisRequest(ink=ink), call)
