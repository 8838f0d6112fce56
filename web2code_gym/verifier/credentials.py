"""One browser's request, as the user of another browser could forge it.

A forger knows the request's form and all that can be guessed, such as names, addresses and short ids. Only
tokens are beyond them. For each they put in their own, if they have one.
"""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from string import ascii_lowercase, ascii_uppercase, digits
from typing import Any
from urllib.parse import quote, quote_plus, unquote

from web2code_gym.browser.live.requests import Request

Tokens = dict[str, str]
"""By the place where each was found, which is the same in every browser."""

_RANDOM = re.compile(r"[\w+/=-]{10,}", re.A)
_SIGNATURE = re.compile(r"[\w+/=-]{20,}", re.A)
_WORD = re.compile(r"[A-Z]?[a-z]{1,15}")
# As a form field, a query, a JSON key, a variable or a part of a multipart body.
_NAMED = re.compile(
    r"((?:csrf|xsrf|token|session|jwt|secret|nonce|auth(?!or(?!iz))|\bsid\b)[\w-]{0,30})[\"']?"
    r"(?: ?[:=] ?|\r\n\r\n)[\"']?([\w.~+/=%:|-]{10,4000})",
    re.I | re.A,
)
_AGAINST_CSRF = re.compile("[cx]srf", re.I)
_ORDINARY_HEADER = re.compile(
    r"accept.*|content-.*|if-.*|sec-.*|cache-control|cookie|origin|referer|user-agent|x-requested-with"
    r"|pragma|upgrade-insecure-requests"
)
_MOST_TOKENS = 2000
_RINGS = digits, ascii_lowercase[:6], ascii_lowercase[6:], ascii_uppercase[:6], ascii_uppercase[6:]
_NEXT = {ring[at - 1]: each for ring in _RINGS for at, each in enumerate(ring)}


@dataclass
class Identity:
    """What one browser holds."""

    tokens: Tokens = field(default_factory=dict)
    seen: str = ""
    """Text that the site has sent it. No token in there is a secret from it."""
    headers: dict[str, str] = field(default_factory=dict)
    """The plain ones that its own page sends."""

    def in_place_of(self, token: str, places: list[str]) -> str | None:
        if token in self.seen or token in self.tokens.values():
            return token
        own = [self.tokens[place] for place in places if place in self.tokens]
        # A page may be given this token under one name, and send it under another.
        if any(map(_AGAINST_CSRF.search, places)):
            own += [value for place, value in self.tokens.items() if _AGAINST_CSRF.search(place)]
        return own[0] if own else None


def is_token(text: str) -> bool:
    return not re.search(r"\s", text) and any(not _WORD.fullmatch(run) for run in _RANDOM.findall(text))


def _is_guessable(cookie: str) -> bool:
    """A name with spaces may stand beside its signature."""
    value = unquote(cookie)
    return not (is_token(value) or any(map(is_token, _SIGNATURE.findall(value))))


def plain_headers(request: Request) -> dict[str, str]:
    """Those of the site's own that hold no token, and so may name the user."""
    return {
        name: value
        for name, value in request.headers.items()
        if not (_ORDINARY_HEADER.fullmatch(name) or is_token(value.rpartition(" ")[2]))
    }


def tokens_in_browser(cookies: Mapping[str, str], storage: Mapping[str, str], page: str) -> Tokens:
    found = {f"cookie {name}": unquote(value) for name, value in cookies.items()}
    for key, text in storage.items():
        found[f"stored {key}"] = text
        with suppress(ValueError, RecursionError):
            found |= dict(_leaves(f"stored {key}", json.loads(text)))
    return _tokens(found) | tokens_in_text(page)


def tokens_in_text(text: str) -> Tokens:
    return _tokens({f"named {name.lower()}": unquote(value) for name, value in _NAMED.findall(text)})


def tokens_in_request(request: Request) -> Tokens:
    headers = {
        f"header {name}": value.rpartition(" ")[2]
        for name, value in request.headers.items()
        if not _ORDINARY_HEADER.fullmatch(name)
    }
    return _tokens(headers) | tokens_in_text(f"{request.url} {request.body}")


def secrets_of(request: Request, maker: Tokens) -> dict[str, list[str]]:
    """The tokens that it carries outside its cookies, each with its places."""
    carried = "\n".join(
        [request.url, request.body, *(value for name, value in request.headers.items() if name != "cookie")]
    )
    found: dict[str, list[str]] = {}
    for place, token in *maker.items(), *tokens_in_request(request).items():
        if token in carried or quote(token, safe="") in carried:
            found.setdefault(token, []).append(place)
    return found


def forgeries(request: Request, maker: Tokens, forger: Identity, cookies: Mapping[str, str]) -> list[Request]:
    """`cookies` are the forger's. A token that they have no match for is first left out, and then made up."""
    own = {token: forger.in_place_of(token, places) for token, places in secrets_of(request, maker).items()}
    pairs = (each.strip().partition("=") for each in request.headers.get("cookie", "").split(";"))
    sent = {name: value for name, _, value in pairs if name}
    guessed = {name: value for name, value in sent.items() if _is_guessable(value)}
    bare = _swapped(request, {token: each or "" for token, each in own.items()})
    invented = _swapped(request, {token: each or made_up(token) for token, each in own.items()})
    jar = {**cookies, **guessed}
    lacking = {name: made_up(value) for name, value in sent.items() if name not in jar}
    first, second = with_cookies(bare, jar), with_cookies(invented, jar | lacking)
    return [first] if first == second else [first, second]


def in_own_name(
    forged: Request, maker: str, name: str, forger: Identity, cookies: Mapping[str, str]
) -> Request:
    """As the forger's own page would send it. A server may only check that it agrees with the session."""
    renamed = _swapped(forged, {quote_plus(maker): quote_plus(name), maker: name})
    own = {each: forger.headers[each] for each in plain_headers(forged).keys() & forger.headers.keys()}
    return with_cookies(renamed._replace(headers={**renamed.headers, **own}), cookies)


def _swapped(request: Request, swaps: dict[str, str]) -> Request:
    swaps = {quote(old, safe=""): quote(new, safe="") for old, new in swaps.items()} | swaps
    pattern = re.compile("|".join(map(re.escape, sorted(swaps, key=len, reverse=True))) or "(?!)")

    def swapped(text: str) -> str:
        return pattern.sub(lambda found: swaps[found[0]], text)

    headers = {name: swapped(value) for name, value in request.headers.items()}
    return Request(request.method, swapped(request.url), headers, swapped(request.body))


def made_up(token: str) -> str:
    """Every letter and digit is another, and hexadecimal ones stay so."""
    return re.sub(r"%\w\w|\w", lambda found: _NEXT.get(found[0], found[0]), token)


def with_cookies(request: Request, cookies: Mapping[str, str]) -> Request:
    headers = {**request.headers, "cookie": "; ".join(map("=".join, cookies.items()))}
    return request._replace(headers={name: value for name, value in headers.items() if value})


def with_value(request: Request, old: str, new: str) -> Request | None:
    """None if neither its query nor its body holds that value."""
    pattern = re.compile(rf"(?<![\w.%+-]){re.escape(old)}(?![\w.%+-])")
    path, mark, query = request.url.partition("?")
    query, body = (pattern.sub(lambda _: new, each) for each in (query, request.body))
    changed = request._replace(url=path + mark + query, body=body)
    return changed if changed != request else None


def _tokens(found: Mapping[str, str]) -> Tokens:
    return dict([each for each in found.items() if is_token(each[1])][:_MOST_TOKENS])


def _leaves(place: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield place, value
    elif isinstance(value, dict | list):
        for key, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(f"{place}/{key}", each)
