"""The only ways through a sandbox's wall: the browser's way in, and a way out for installing packages."""

import ipaddress
import select
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import urlsplit

Dial = Callable[[str, int], socket.socket]
"""Raises `OSError` for what may not or can't be reached."""
Handshake = Callable[[socket.socket, Dial], socket.socket]

_MOST_CONNECTIONS = 256
_PATIENCE = 30
_CHUNK = 1 << 16
_HTTPS = 443
_SOCKS_NAME = 3


class Gateway:
    """Joins each client of `listener` to what it asks for, if `dial` allows."""

    def __init__(self, listener: socket.socket, handshake: Handshake, dial: Dial) -> None:
        self.port: int = listener.getsockname()[1]
        self._listener, self._handshake, self._dial = listener, handshake, dial
        self._clients: set[socket.socket] = set()
        self._accepting = threading.Thread(target=self._accept, daemon=True)
        self._accepting.start()

    def close(self) -> None:
        hang_up(self._listener)
        self._accepting.join()
        self._listener.close()
        for client in self._clients.copy():
            hang_up(client)

    def _accept(self) -> None:
        with suppress(OSError):
            while client := self._listener.accept()[0]:
                if len(self._clients) >= _MOST_CONNECTIONS:
                    client.close()
                    continue
                self._clients.add(client)
                threading.Thread(target=self._serve, args=(client,), daemon=True).start()

    def _serve(self, client: socket.socket) -> None:
        with suppress(OSError, ValueError), client:
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            client.settimeout(_PATIENCE)
            with self._handshake(client, self._dial) as far, client.dup() as near:
                far.settimeout(_PATIENCE)
                _splice(near, far)
        self._clients.discard(client)


def socks(client: socket.socket, dial: Dial) -> socket.socket:
    """SOCKS 5 as Chromium speaks it: without a password, and always by name."""
    _take(client, _take(client, 2)[1])
    client.sendall(b"\5\0")
    *_, kind, length = _take(client, 5)
    if kind != _SOCKS_NAME:
        raise ConnectionRefusedError
    far = dial(_take(client, length).decode(), int.from_bytes(_take(client, 2)))
    client.sendall(b"\5\0\0\1" + bytes(6))
    return far


def http_connect(client: socket.socket, dial: Dial) -> socket.socket:
    """How pip and npm reach an https address through a proxy."""
    head = b""
    while not head.endswith(b"\r\n\r\n") and len(head) < 8192:
        head += _take(client, 1)
    try:
        method, target, _ = head.decode().split(maxsplit=2)
        if method != "CONNECT":
            raise ConnectionRefusedError
        address = urlsplit(f"//{target}")
        far = dial(address.hostname or "", address.port or _HTTPS)
    except (OSError, ValueError):
        client.sendall(b"HTTP/1.1 403 Not allowed in the sandbox\r\nContent-Length: 0\r\n\r\n")
        raise
    client.sendall(b"HTTP/1.1 200 Connected\r\n\r\n")
    return far


def outward(allowed: bool | tuple[str, ...]) -> Dial:
    """To the listed hosts, or with True to any public address on the https port."""

    def dial(host: str, port: int) -> socket.socket:
        if isinstance(allowed, tuple):
            if not {f"{host}:{port}", *[host] * (port == _HTTPS)} & {each.lower() for each in allowed}:
                raise ConnectionRefusedError
            return socket.create_connection((host, port), _PATIENCE)
        # The address that was checked is the one that is dialled, whatever the name means by then.
        address = str(socket.getaddrinfo(host, port, socket.AF_INET)[0][4][0])
        if port != _HTTPS or not ipaddress.ip_address(address).is_global:
            raise ConnectionRefusedError
        return socket.create_connection((address, port), _PATIENCE)

    return dial


def _splice(one: socket.socket, other: socket.socket) -> None:
    poller, ends = select.poll(), {one.fileno(): (one, other), other.fileno(): (other, one)}
    for descriptor in ends:
        poller.register(descriptor, select.POLLIN)
    while True:
        for descriptor, _ in poller.poll():
            source, sink = ends[descriptor]
            if not (data := source.recv(_CHUNK)):
                return
            sink.sendall(data)


def _take(client: socket.socket, count: int) -> bytes:
    data = b""
    while len(data) < count:
        if not (more := client.recv(count - len(data))):
            raise ConnectionResetError
        data += more
    return data


def hang_up(end: socket.socket) -> None:
    with suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
