"""The only ways through a sandbox's wall: the browser's way in, and a way out for installing packages."""

import base64
import http.client
import ipaddress
import re
import select
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import unquote, urlsplit, urlunsplit
from urllib.request import getproxies, proxy_bypass

from web2code_gym.sandbox.config import Sandbox
from web2code_gym.store.mirrors import users_mirrors

Dial = Callable[[str, int], socket.socket]
"""Raises `OSError` for what may not or can't be reached."""
Handshake = Callable[[socket.socket, Dial], socket.socket]

_MOST_CONNECTIONS = 256
_PATIENCE = 30
_CHUNK = 1 << 16
_HTTP, _HTTPS = 80, 443
_HOST = re.compile(r"[a-z0-9_.:-]+")
_OF_ONE_HOP = re.compile(rb"connection:|keep-alive:|proxy-", re.I)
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


def http_proxy(client: socket.socket, dial: Dial) -> socket.socket:
    """How pip and npm use a proxy: CONNECT for https, and a whole URL in the request for http."""
    first, _, headers = _head(client).partition(b"\r\n")
    try:
        method, target, version = first.decode().split()
        tunnels = method == "CONNECT"
        address = urlsplit(f"//{target}" if tunnels else target)
        far = dial(address.hostname or "", address.port or (_HTTPS if tunnels else _HTTP))
    except (OSError, ValueError):
        client.sendall(b"HTTP/1.1 403 Not allowed in the sandbox\r\nContent-Length: 0\r\n\r\n")
        raise
    if tunnels:
        client.sendall(b"HTTP/1.1 200 Connected\r\n\r\n")
        return far
    # The client's next request may be for another host, so the connection is not kept.
    kept = [each for each in headers.split(b"\r\n") if each and not _OF_ONE_HOP.match(each)]
    path = urlunsplit(("", "", address.path or "/", address.query, ""))
    far.sendall(b"\r\n".join([f"{method} {path} {version}".encode(), *kept, b"Connection: close", b"", b""]))
    return far


def outward(config: Sandbox) -> Dial:
    """To the listed hosts, or with True to the user's mirrors and any public address on the https port."""
    mirrors = users_mirrors().addresses if config.network is True else set()

    def dial(host: str, port: int) -> socket.socket:
        if not _HOST.fullmatch(host):
            raise ConnectionRefusedError
        proxy = _users_proxy(host, port)
        if not (config.lists(f"{host}:{port}") or f"{host}:{port}" in mirrors):
            if config.network is not True or port != _HTTPS:
                raise ConnectionRefusedError
            host = _public(host, by_name=bool(proxy))
        return _through(proxy, host, port) if proxy else socket.create_connection((host, port), _PATIENCE)

    return dial


def _public(host: str, *, by_name: bool) -> str:
    """What to dial: the address that was checked, whatever the name means by then. A proxy gets the name."""
    try:
        address = str(socket.getaddrinfo(host, _HTTPS, socket.AF_INET)[0][4][0])
    except socket.gaierror:
        # Behind a proxy, often only the proxy can look up public names.
        if by_name and "." in host and ":" not in host:
            return host
        raise
    if not ipaddress.ip_address(address).is_global:
        raise ConnectionRefusedError
    return host if by_name else address


def _users_proxy(host: str, port: int) -> str:
    proxies = getproxies()
    proxy = proxies.get("http" if port == _HTTP else "https") or proxies.get("all", "")
    return "" if proxy_bypass(f"{host}:{port}") else proxy


def _through(proxy: str, host: str, port: int) -> socket.socket:
    """The proxy's password stays on this side of the wall."""
    address = urlsplit(proxy if "//" in proxy else f"http://{proxy}")
    if address.scheme != "http":
        raise ConnectionRefusedError
    headers = {}
    if address.username:
        secret = unquote(f"{address.username}:{address.password or ''}")
        headers["Proxy-Authorization"] = f"Basic {base64.b64encode(secret.encode()).decode()}"
    line = http.client.HTTPConnection(address.hostname or "", address.port or _HTTP, timeout=_PATIENCE)
    line.set_tunnel(host, port, headers)
    try:
        line.connect()
    except http.client.HTTPException as error:
        line.close()
        raise ConnectionRefusedError from error
    assert isinstance(line.sock, socket.socket)
    return line.sock


def _head(client: socket.socket) -> bytes:
    head = b""
    while not head.endswith(b"\r\n\r\n") and len(head) < 8192:
        head += _take(client, 1)
    return head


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
