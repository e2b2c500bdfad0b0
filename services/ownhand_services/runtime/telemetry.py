"""JSON logs, Prometheus metrics and optional OpenTelemetry traces."""

import logging
import sys
import time
import traceback
from datetime import UTC, datetime
from typing import Any

import orjson
from prometheus_client import Counter, Histogram, start_http_server

from ownhand.errors import OwnhandError
from ownhand_services.runtime.settings import Settings

CALLS = Counter("ownhand_calls", "Calls that have ended.", ["method", "code"])
CALL_SECONDS = Histogram(
    "ownhand_call_seconds",
    "How long calls took.",
    ["method"],
    buckets=(0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 30, 120),
)
_FAULTS = {"INTERNAL", "UNKNOWN", "UNAVAILABLE", "DATA_LOSS"}
_EXTRAS = ("request_id", "method", "code", "ms", "tenant", "key_id")

log = logging.getLogger("ownhand.calls")
_tracer: Any = None


class JsonFormatter(logging.Formatter):
    def __init__(self, service: str) -> None:
        super().__init__()
        self._service = service

    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname,
            "service": self._service,
            "message": record.getMessage(),
        }
        entry.update((name, record.__dict__[name]) for name in _EXTRAS if name in record.__dict__)
        if record.exc_info and record.exc_info[0]:
            # Where, and never the exception's own message, which may quote a person's text.
            entry["error"] = record.exc_info[0].__name__
            entry["stack"] = [f"{f.filename}:{f.lineno} {f.name}" for f in traceback.extract_tb(record.exc_info[2])]
        return orjson.dumps(entry).decode()


def configure_logging(service: str, level: str = "INFO") -> None:
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(JsonFormatter(service))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for ours in ("ownhand", "ownhand_services", "ownhand_gateway", "ownhand_cli"):
        logging.getLogger(ours).setLevel(level)


def serve_metrics(host: str, port: int | None) -> None:
    """With no port, or 0, they are not served."""
    if port:
        try:
            start_http_server(port, host)
        except OSError as error:
            raise OwnhandError(f"cannot serve metrics on port {port}: {error.strerror}") from None


def configure(service: str, settings: Settings) -> None:
    configure_logging(service, settings.log_level)
    serve_metrics(settings.host, settings.metrics_port)
    if settings.otlp_endpoint:
        _start_tracing(service, settings.otlp_endpoint)


def _start_tracing(service: str, endpoint: str) -> None:
    global _tracer
    try:
        from opentelemetry.exporter.otlp.proto.grpc.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.resources import Resource
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor
    except ImportError:
        raise OwnhandError("OWNHAND_OTLP_ENDPOINT needs Ownhand installed with its `tracing` extra") from None
    provider = TracerProvider(resource=Resource.create({"service.name": f"ownhand-{service}"}))
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(endpoint, timeout=5)))
    _tracer = provider.get_tracer("ownhand")


class Observation:
    """One call or job from start to end: its log line, its metrics and its span."""

    def __init__(self, method: str, request_id: str, traceparent: str = "") -> None:
        self.request_id = request_id
        self.traceparent = ""
        """To send on, so that the next service's span is a child of this one."""
        self.tenant = self.key_id = ""
        self._method = method
        self._started = time.perf_counter()
        self._span = self._start_span(traceparent) if _tracer else None

    def end(self, code: str) -> None:
        seconds = time.perf_counter() - self._started
        CALLS.labels(self._method, code).inc()
        CALL_SECONDS.labels(self._method).observe(seconds)
        level = logging.WARNING if code in _FAULTS else logging.INFO
        if log.isEnabledFor(level):
            values = (self.request_id, self._method, code, round(seconds * 1000, 2), self.tenant, self.key_id)
            log.log(level, "call", extra=dict(zip(_EXTRAS, values, strict=True)))
        if self._span:
            from opentelemetry.trace import StatusCode

            self._span.set_attribute("ownhand.code", code)
            self._span.set_status(StatusCode.ERROR if code in _FAULTS else StatusCode.UNSET)
            self._span.end()

    def _start_span(self, parent: str) -> Any:
        from opentelemetry.trace import SpanKind, set_span_in_context
        from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

        propagator = TraceContextTextMapPropagator()
        context = propagator.extract({"traceparent": parent})
        span = _tracer.start_span(self._method, context, SpanKind.SERVER, {"ownhand.request_id": self.request_id})
        carrier: dict[str, str] = {}
        propagator.inject(carrier, set_span_in_context(span))
        self.traceparent = carrier.get("traceparent", "")
        return span
