"""The gateway's HTTP connection, under a real uvicorn with little patience."""

import select
import socket
import threading
from http.client import HTTPConnection

import pytest
import uvicorn
from starlette.requests import Request
from starlette.responses import Response

from ownhand_gateway.connection import MAX_HEAD_BYTES, Connection

PATIENCE = 1


async def count_bytes(scope, receive, send):
    await Response(str(len(await Request(scope, receive).body())))(scope, receive, send)


@pytest.fixture(scope="module")
def address():
    config = uvicorn.Config(count_bytes, http=Connection, lifespan="off", log_config=None, timeout_keep_alive=PATIENCE)
    server = uvicorn.Server(config)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        serving = threading.Thread(target=server.run, args=([listener],))
        serving.start()
        yield listener.getsockname()
        server.should_exit = True
        serving.join()


def test_headers_without_an_end_are_refused_at_the_limit(address):
    with socket.create_connection(address, 30) as connection:
        connection.sendall(b"GET / HTTP/1.1\r\nHost: x\r\nLong: ".ljust(MAX_HEAD_BYTES + 1, b"a"))
        assert connection.recv(100).startswith(b"HTTP/1.1 431 ")


def test_the_limit_counts_neither_bodies_nor_earlier_requests(address):
    connection, body = HTTPConnection(*address, timeout=30), bytes(10 * MAX_HEAD_BYTES)
    for _ in range(4):
        connection.request("POST", "/", body, {"Long": "a" * (MAX_HEAD_BYTES // 2)})
        assert int(connection.getresponse().read()) == len(body)
    connection.close()


@pytest.mark.parametrize("earlier", [0, 1], ids=["first request", "later request"])
def test_a_trickle_of_headers_does_not_hold_a_connection(address, earlier):
    connection = HTTPConnection(*address, timeout=30)
    connection.connect()
    for _ in range(earlier):
        connection.request("GET", "/")
        connection.getresponse().read()
    with connection.sock as raw:
        raw.sendall(b"GET / HTTP/1.1\r\nLong: ")
        for _ in range(100):
            if select.select([raw], [], [], PATIENCE / 10)[0]:
                return
            raw.sendall(b"a")
    pytest.fail("the connection is still open")


def test_a_slow_body_is_not_taken_for_slow_headers(address):
    with socket.create_connection(address, 30) as connection:
        connection.sendall(b"POST / HTTP/1.1\r\nHost: x\r\nContent-Length: 2\r\n\r\na")
        assert not select.select([connection], [], [], 1.5 * PATIENCE)[0]
        connection.sendall(b"b")
        assert connection.recv(100).startswith(b"HTTP/1.1 200 ")
