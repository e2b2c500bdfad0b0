"""The gateway process: gRPC and HTTP side by side, over one door."""

import logging
import ssl
import threading

import grpc
import uvicorn

from ownhand.errors import OwnhandError
from ownhand_client.channel import is_loopback
from ownhand_gateway import grpc_api
from ownhand_gateway.connection import Connection
from ownhand_gateway.door import Door
from ownhand_gateway.http_api import HttpApi
from ownhand_services.runtime.keys import Keys
from ownhand_services.runtime.process import Runtime
from ownhand_services.runtime.serving import Server
from ownhand_services.runtime.settings import Settings
from ownhand_services.runtime.sockets import host_port, listen

MAX_CONNECTIONS = 8192

log = logging.getLogger(__name__)


def run(runtime: Runtime) -> None:
    settings = runtime.settings
    credentials = _credentials(settings)
    if credentials is None and not is_loopback(settings.host):
        log.warning("listening beyond loopback without TLS; set OWNHAND_TLS_CERT, or put a TLS proxy in front")
    if settings.api_key:
        Keys(runtime.store).add_first(settings.api_key.get_secret_value())
    door = Door(runtime)
    listener = listen(settings.host, settings.http_port)
    rpc = Server(runtime, grpc_api.handlers(door), door.threads, credentials)
    http = uvicorn.Server(
        uvicorn.Config(
            HttpApi(door),
            interface="asgi3",
            lifespan="off",
            http=Connection,
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            limit_concurrency=MAX_CONNECTIONS,
            limit_connection_max_age=int(settings.connection_age_seconds),
            timeout_keep_alive=75,  # longer than the proxies in front, which must be the ones to hang up
            # Closing a kept-alive connection fails a request that is on its way, so busy ones are first asked to leave.
            timeout_lame_duck=1,
            timeout_graceful_shutdown=int(settings.drain_seconds),
            ssl_certfile=settings.tls_cert,
            ssl_keyfile=settings.tls_key,
        )
    )

    def serve_http() -> None:
        try:
            http.run([listener])
        finally:
            runtime.stopping.set()

    serving = threading.Thread(target=serve_http)
    serving.start()
    runtime.announce(f"{host_port(settings.host, settings.http_port)} (HTTP) and {rpc.address} (gRPC)")
    runtime.stopping.wait()
    http.should_exit = True
    door.close_streams()
    rpc.drain()
    serving.join()


def _credentials(settings: Settings) -> grpc.ServerCredentials | None:
    if not settings.tls_cert and not settings.tls_key:
        return None
    if not settings.tls_cert or not settings.tls_key:
        raise OwnhandError("TLS needs both OWNHAND_TLS_CERT and OWNHAND_TLS_KEY")
    pair = (settings.tls_key.read_bytes(), settings.tls_cert.read_bytes())
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(settings.tls_cert, settings.tls_key, password="")
    except ssl.SSLError:
        raise OwnhandError(
            "the TLS certificate and key must be a matching pair of PEM files, with no password"
        ) from None
    return grpc.ssl_server_credentials([pair])
