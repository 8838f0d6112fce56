"""The application that app.json describes, on the standard library and SQLite."""

import hashlib
import json
import secrets
import sqlite3
import threading
from collections.abc import Iterable
from email import policy
from email.parser import BytesParser
from html import escape
from http.cookies import SimpleCookie
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

APP = json.loads(Path("app.json").read_bytes())
DATA = json.loads(Path("resources/data.json").read_bytes())
FEATURE = APP["feature"]
LOCK = threading.Lock()
DATABASE = sqlite3.connect("site.db", check_same_thread=False, isolation_level=None)
DATABASE.row_factory = sqlite3.Row
Form = dict[str, Any]


def rows(query: str, *values: object) -> list[Any]:
    return DATABASE.execute(query, values).fetchall()


def change(query: str, *values: object) -> int:
    return DATABASE.execute(query, values).lastrowid or 0


def hashed(email: str, password: str) -> str:
    return hashlib.pbkdf2_hmac("sha256", password.encode(), email.encode(), 10_000).hex()


def number(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 10 else 0


def standing(item: Any, acts: list[Any]) -> Any:
    values, amount = [number(act["value"]) for act in acts], item["amount"]
    return {
        "comments": len(acts),
        "rating": f"{sum(values) / len(values):.1f}" if acts else "none",
        "stock": amount - sum(values),
        "bids": max([amount, *values]),
        "status": acts[-1]["value"] if acts else "Open",
        "approval": acts[0]["person"] if acts else "nobody",
        "loan": f"{acts[0]['person']} for {values[0]} days" if acts else "nobody",
        "votes": amount + len(acts),
    }[FEATURE["name"]]


def allowed(item: Any, acts: list[Any], person: str, value: str) -> bool:
    now, kind = standing(item, acts), FEATURE["name"]
    if kind in ("stock", "bids"):
        return bool(0 < number(value) <= now if kind == "stock" else number(value) > now)
    if kind in ("rating", "votes"):
        return all(act["person"] != person for act in acts)
    return bool({"comments": value.strip(), "status": now != "Closed"}.get(kind, not acts))


def field(label: str, name: str, value: object = "", kind: str = "text") -> str:
    return f'<label>{label} <input name="{name}" type="{kind}" value="{escape(str(value))}"></label>'


def dropdown(label: str, name: str, choices: Iterable[str], chosen: str = "") -> str:
    options = "".join(f"<option{' selected' * (each == chosen)}>{each}</option>" for each in choices)
    return f'<label>{label} <select name="{name}">{options}</select></label>'


def form(action: str, fields: str, button: str, look: str = "panel stack narrow") -> str:
    opening = f'<form class="{look}" method="post" action="{action}" enctype="multipart/form-data">'
    return f"{opening}{fields}<button>{button}</button></form>"


def error(message: str) -> str:
    return f'<p class="notice error">{message}</p>' if message else ""


def listing(keyword: str, person: str) -> str:
    found = rows("SELECT * FROM items WHERE instr(lower(title), lower(?))", keyword.strip())
    cards = "".join(
        f'<article class="item"><img src="/{item["picture"]}" alt=""><div>'
        f'<h3><a href="/items/{item["id"]}">{escape(item["title"])}</a></h3>'
        f'<span class="badge">{escape(item["sort"])}</span>'
        f'<span class="muted">{APP["amount"]}: {item["amount"]}</span></div></article>'
        for item in found
    )
    new = f'<a class="button" href="/items/0/edit">New {APP["one"]}</a>' * bool(person)
    return (
        f'<div class="line spread"><h1>{APP["tagline"]}</h1>{new}</div>'
        f'<form class="line">{field("Keyword", "keyword", keyword)}<button>Search</button></form>'
        f'<div class="items">{cards or "Nothing found"}</div>'
    )


def record(item: Any, person: str, message: str = "") -> str:
    path, acts = f"/items/{item['id']}", rows("SELECT * FROM acts WHERE item = ?", item["id"])
    facts = (
        (APP["group"], item["sort"]),
        (APP["amount"], item["amount"]),
        (FEATURE["standing"], standing(item, acts)),
    )
    parts = [f"<h1>{escape(item['title'])}</h1><p>{escape(item['text'])}</p>"]
    parts += [
        f'<p><span class="muted">{label}:</span> <b>{escape(str(value))}</b></p>' for label, value in facts
    ]
    if FEATURE["name"] == "comments":
        parts += [f"<p><b>{escape(act['person'])}</b> {escape(act['value'])}</p>" for act in acts]
    if not item["file"]:
        parts.append('<p class="muted">No file yet</p>')
    elif APP["upload"] == "picture":
        parts.append(f'<img class="upload" src="{path}/file" alt="{escape(item["filename"])}">')
    else:
        parts.append(
            f"<h3>{escape(item['filename'])}</h3><p>{escape(item['file'].decode(errors='replace'))}</p>"
        )
    if person:
        entry = field(FEATURE["field"], "value") if FEATURE["field"] else ""
        entry = dropdown(FEATURE["field"], "value", FEATURE["choices"]) if FEATURE["choices"] else entry
        parts += [
            error(message) + form(f"{path}/act", entry, FEATURE["button"], "line"),
            form(f"{path}/upload", field("File", "file", kind="file"), "Upload", "line"),
            f'<div class="line"><a class="button quiet" href="{path}/edit">Edit</a>',
            f'<a class="button quiet" href="{path}/delete">Delete</a></div>',
        ]
    picture = f'<img src="/{item["picture"]}" alt="">'
    return f'<section class="two">{picture}<div class="stack">{"".join(parts)}</div></section>'


def editor(key: int, item: Any, message: str = "") -> str:
    fields = (
        field(APP["title"], "title", item["title"])
        + dropdown(APP["group"], "sort", DATA["groups"], item["sort"])
        + field(APP["amount"], "amount", item["amount"], "number")
        + f'<label>{APP["text"]} <textarea name="text" rows="4">{escape(item["text"])}</textarea></label>'
    )
    return f"<h1>About this {APP['one']}</h1>" + form(f"/items/{key}/edit", error(message) + fields, "Save")


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self) -> None:
        if self.path == "/site.css" or (self.path.startswith("/resources/") and self.path.endswith(".svg")):
            super().do_GET()
        else:
            self.respond(None)

    def do_POST(self) -> None:
        head = f"Content-Type: {self.headers['Content-Type']}\r\n\r\n".encode()
        body = BytesParser(policy=policy.HTTP).parsebytes(
            head + self.rfile.read(int(self.headers["Content-Length"]))
        )
        given: Form = {}
        for part in body.iter_parts():
            name, filename = str(part.get_param("name", header="content-disposition")), part.get_filename()
            content: Any = part.get_payload(decode=True)
            given[name] = content.decode() if filename is None else (filename, content)
        self.respond(given)

    def respond(self, given: Form | None) -> None:
        url, cookie = urlsplit(self.path), SimpleCookie(self.headers["Cookie"] or "").get("session")
        self.token = cookie.value if cookie else ""
        with LOCK:
            self.person = next(
                (row["person"] for row in rows("SELECT * FROM sessions WHERE token = ?", self.token)), ""
            )
            match url.path.strip("/").split("/"):
                case [""]:
                    self.page(listing(dict(parse_qsl(url.query)).get("keyword", ""), self.person))
                case ["sign-in"]:
                    self.sign_in(given)
                case ["register"]:
                    self.register(given)
                case ["sign-out"] if given is not None:
                    change("DELETE FROM sessions WHERE token = ?", self.token)
                    self.go("/")
                case ["items", key, *action]:
                    self.item(number(key), "".join(action), given)
                case _:
                    self.page("<h1>No such page</h1>", 404)

    def sign_in(self, given: Form | None) -> None:
        for account in rows("SELECT * FROM accounts WHERE email = ?", given["email"]) if given else ():
            if given and account["password"] == hashed(given["email"], given["password"]):
                self.enter(account["name"])
                return
        fields = field("Email", "email") + field("Password", "password", kind="password")
        self.page(
            "<h1>Welcome back</h1>"
            + form("/sign-in", error("Wrong email or password" * bool(given)) + fields, "Continue")
        )

    def register(self, given: Form | None) -> None:
        if (
            given
            and all(given.values())
            and not rows("SELECT 1 FROM accounts WHERE email = ?", given["email"])
        ):
            add_account(given)
            self.enter(given["name"])
            return
        fields = (
            field("Name", "name") + field("Email", "email") + field("Password", "password", kind="password")
        )
        message = error("Fill in every field, with an unused email" * bool(given))
        self.page("<h1>Join us</h1>" + form("/register", message + fields, "Register"))

    def enter(self, person: str) -> None:
        self.token = secrets.token_hex(16)
        change("INSERT INTO sessions VALUES (?, ?)", self.token, person)
        self.go("/")

    def item(self, key: int, action: str, given: Form | None) -> None:
        item, path = next(iter(rows("SELECT * FROM items WHERE id = ?", key)), None), f"/items/{key}"
        if not item and (key or action != "edit"):
            self.page("<h1>No such record</h1>", 404)
        elif item and action == "file":
            self.answer(200, item["file"] or b"", "image/png")
        elif not action:
            self.page(record(item, self.person))
        elif not self.person:
            self.go("/sign-in")
        elif action == "edit":
            self.edit(key, item, given)
        elif given is None:
            self.page("<h1>This cannot be undone</h1>" + form(f"{path}/delete", "", "Yes, delete", "line"))
        elif action == "delete":
            change("DELETE FROM items WHERE id = ?", key)
            self.go("/")
        elif action == "upload":
            change("UPDATE items SET filename = ?, file = ? WHERE id = ?", *given["file"], key)
            self.go(path)
        elif allowed(
            item, rows("SELECT * FROM acts WHERE item = ?", key), self.person, given.get("value", "")
        ):
            change("INSERT INTO acts VALUES (?, ?, ?)", key, self.person, given.get("value", ""))
            self.go(path)
        else:
            self.page(record(item, self.person, FEATURE["refusal"]))

    def edit(self, key: int, item: Any, given: Form | None) -> None:
        if not given or not given["title"].strip():
            shown = given or item or dict.fromkeys(("title", "sort", "amount", "text"), "")
            self.page(editor(key, shown, f"{APP['title']} is required" * bool(given)))
            return
        key = key or change("INSERT INTO items (picture) VALUES (?)", DATA["logo"])
        values = given["title"], given["sort"], number(given["amount"]), given["text"]
        change("UPDATE items SET title = ?, sort = ?, amount = ?, text = ? WHERE id = ?", *values, key)
        self.go(f"/items/{key}")

    def page(self, content: str, status: int = 200) -> None:
        account = '<a href="/sign-in">Sign in</a><a href="/register">Create account</a>'
        if self.person:
            account = f"<span>Signed in as {escape(self.person)}</span>" + form(
                "/sign-out", "", "Sign out", ""
            )
        html = (
            f'<!DOCTYPE html><html lang="en"><head><title>{APP["brand"]}</title>'
            '<link rel="stylesheet" href="/site.css"></head><body><header class="bar">'
            f'<a class="brand" href="/"><img src="/{DATA["logo"]}" alt="">{APP["brand"]}</a>'
            f'<nav><a href="/">{APP["many"]}</a>{account}</nav></header><main>{content}</main></body></html>'
        )
        self.answer(status, html.encode(), "text/html; charset=utf-8")

    def go(self, path: str) -> None:
        self.answer(
            303,
            b"",
            "text/plain",
            ("Location", path),
            ("Set-Cookie", f"session={self.token}; Path=/; HttpOnly"),
        )

    def answer(self, status: int, body: bytes, kind: str, *headers: tuple[str, str]) -> None:
        self.send_response(status)
        for name, value in ("Content-Type", kind), ("Content-Length", str(len(body))), *headers:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)


def add_account(account: Form) -> None:
    password = hashed(account["email"], account["password"])
    change("INSERT INTO accounts VALUES (?, ?, ?)", account["name"], account["email"], password)


def prepare() -> None:
    DATABASE.executescript(
        """
        CREATE TABLE accounts (name, email PRIMARY KEY, password);
        CREATE TABLE sessions (token PRIMARY KEY, person);
        CREATE TABLE items (id INTEGER PRIMARY KEY AUTOINCREMENT,
                            title, sort, amount, text, picture, filename, file);
        CREATE TABLE acts (item, person, value);
        """
    )
    for account in DATA["accounts"]:
        add_account(account)
    for item in DATA["items"]:
        values = [item[name] for name in ("title", "group", "amount", "text", "picture")]
        DATABASE.execute(
            "INSERT INTO items (title, sort, amount, text, picture) VALUES (?, ?, ?, ?, ?)", values
        )


if __name__ == "__main__":
    if not rows("SELECT 1 FROM sqlite_master"):
        prepare()
    ThreadingHTTPServer.request_queue_size = 64
    ThreadingHTTPServer(("127.0.0.1", 3000), Handler).serve_forever()
