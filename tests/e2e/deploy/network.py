"""A cluster's DNS and a Service's address, on loopback."""

import selectors
import socket
import socketserver
import struct
import threading
from contextlib import contextmanager, suppress

_A, _NO_SUCH_NAME = 1, 3


@contextmanager
def _serving(server):
    with server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield "{}:{}".format(*server.server_address)
        server.shutdown()


def name_server(addresses_of):
    """Gives its address. `addresses_of(name)` is a list of IPv4 addresses."""

    class Answer(socketserver.BaseRequestHandler):
        def handle(self):
            query, sender = self.request
            labels, at = [], 12
            while length := query[at]:
                labels.append(query[at + 1 : at + 1 + length].decode().lower())
                at += 1 + length
            known = addresses_of(".".join(labels))
            given = known if struct.unpack_from("!H", query, at + 1) == (_A,) else []
            head = query[:2] + struct.pack("!5H", 0x8580 | (0 if known else _NO_SUCH_NAME), 1, len(given), 0, 0)
            records = [struct.pack("!3HIH", 0xC00C, _A, 1, 0, 4) + socket.inet_aton(address) for address in given]
            sender.sendto(head + query[12 : at + 5] + b"".join(records), self.client_address)

    return _serving(socketserver.UDPServer(("127.0.0.1", 0), Answer))


def service_address(choose):
    """Gives an address whose every connection is passed on to `choose()`, a host and a port."""

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with suppress(OSError), socket.create_connection(choose()) as pod, selectors.DefaultSelector() as ends:
                for one, other in ((self.request, pod), (pod, self.request)):
                    one.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    ends.register(one, selectors.EVENT_READ, other)
                while True:
                    for end, _ in ends.select():
                        if not (data := end.fileobj.recv(1 << 16)):
                            return
                        end.data.sendall(data)

    server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay)
    server.daemon_threads = True
    return _serving(server)
