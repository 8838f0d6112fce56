"""A solution of any varied Level 3 task that shares no code with the reference: python3 form_posts.py

Pages come from the server, forms are posted with a CSRF token that works once, messages
are flashed after a redirect, and whoever is refused is sent to the sign-in page. design.json has the task.
"""

import json
import secrets
import threading
from html import escape
from http.cookies import SimpleCookie
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

DESIGN, DATA, PRIVATE = (
    json.loads(Path(f"{name}.json").read_bytes())
    for name in ("design", "resources/data", "resources/private")
)
W, F, FIELDS, WIDGETS = (DESIGN[key] for key in ("words", "features", "fields", "widgets"))
HIDDEN = [each | {"hidden": True} for each in PRIVATE.get("hidden_records", [])]
RECORDS = {str(each["id"]): each for each in DATA["records"] + HIDDEN}
NOTES, MESSAGES, SESSIONS, LOCK = PRIVATE.get("notes", {}), [], {}, threading.Lock()


class Redirect(Exception):
    pass


def link(path, label):
    return f'<a href="{path}">{escape(label)}</a> '


def line(label, value):
    return f"<div>{label}: {escape(str(value))}</div>"


def field(label, name, value="", options=()):
    if not options:
        return f'<label for={name}>{label}</label><input id={name} name={name} value="{escape(str(value))}">'
    listed = "".join(f"<option {'selected' * (each == value)}>{each}" for each in options)
    return f"<label for={name}>{label}</label><select id={name} name={name}>{listed}</select>"


class Visit:
    """A page is drawn the same way for a post, and the form that was posted then does its work."""

    def __init__(self, session, path, values, posted):
        self.session, self.path, self.values, self.posted = session, path, values, posted
        self.user = session.get("user")

    def may(self, feature, thing=None, key="who", who=None):
        if not (self.user and feature in F):
            return False
        who, name, thing = who or F[feature][key], self.user["name"], thing or {}
        if who == ["others"]:
            return thing["owner"] != name
        return any(each in ("anyone", self.user["role"]) or thing.get(each) == name for each in who)

    def form(self, button, work, controls=""):
        """`work` returns where to go next, or nothing to stay."""
        if self.posted and self.values.get("button") == button:
            raise Redirect(work() or self.path)
        self.session["csrf"].add(token := secrets.token_urlsafe(24))
        hidden = (
            f'<input type=hidden name=csrf value={token}><input type=hidden name=button value="{button}">'
        )
        submit = f'<input type=submit value="{button}">'
        return f'<form method=post action="{self.path}">{hidden}{controls}{submit}</form>'

    def check(self, holds, word):
        if not holds:
            self.session["flash"] = W[word]
            raise Redirect(self.path)

    def visible(self):
        return {
            k: each
            for k, each in RECORDS.items()
            if not each.get("hidden") or self.may("hide", each, "readers")
        }

    def whole(self):
        pages = {"list": True, "groups": "groups" in F, "contact": "inbox" in F, "sign_in": not self.user}
        pages |= {"join": "register" in WIDGETS and not self.user, "notice_page": self.may("notice")}
        pages |= {each: self.may(each, key="readers") for each in ("inbox", "directory")}
        bar = "".join(link(f"/{name}", W[name]) for name, is_open in pages.items() if is_open)
        if self.user:
            bar += f"{W['greeting']} {self.user['name']}" + self.form(W["sign_out"], self.sign_out)
        name, _, part = (self.path.strip("/") or "list").partition("/")
        if name in self.visible():
            body = self.record(name, part)
        elif pages.get(name) or (name == "new" and self.may("create")):
            body = getattr(self, name)()
        else:
            raise Redirect("/" if self.user else "/sign_in")
        if self.posted:
            raise Redirect("/sign_in")
        return f"<nav>{bar}</nav><p>{DATA.get('notice', '')}</p><p>{self.session.pop('flash', '')}</p>{body}"

    def sign_out(self):
        del self.session["user"]
        return "/"

    def sign_in(self):
        def work():
            pair = self.values["login"], self.values["password"]
            found = [each for each in PRIVATE["accounts"] if (each["login"], each["password"]) == pair]
            self.check(found, "wrong")
            self.session["user"] = found[0]
            return "/list"

        return self.form(W["enter"], work, field(W["login"], "login") + field(W["password"], "password"))

    def join(self):
        def work():
            self.session["user"] = self.values | {"role": DESIGN["roles"][0], "code": ""}
            PRIVATE["accounts"].append(self.session["user"])
            return "/list"

        return self.form(W["joined"], work, "".join(field(W[k], k) for k in ("name", "login", "password")))

    def list(self):
        # These two act at once, which takes the only script.
        finder = field(W["filter"], "only", options=[W["any"], *DATA["groups"]]) + field(W["keyword"], "word")
        script = """for (const row of rows.children) row.hidden = !row.textContent.toLowerCase()
          .includes(word.value.toLowerCase()) || (only.selectedIndex && row.title != only.value)"""
        rows = "".join(
            f'<li title="{each["group"]}">{link(f"/{key}", each["title"])}'
            for key, each in self.visible().items()
        )
        new = link("/new", W["create"]) * self.may("create")
        finder += f"<button>{W['search']}</button>"
        return f'{new}<div oninput="{script}">{finder}</div><ul id=rows>{rows}</ul>'

    def new(self):
        state = {"comments": [], "voters": [], "ratings": {}, "highest_bid": 0, "bid_count": 0, "left": 10}
        state |= {"holder": None, "stage": F.get("stages", {"names": [""]})["names"][0]}
        return self.editor(str(secrets.randbelow(10**12)), state | {"owner": self.user["name"]})

    def editor(self, key, record):
        named = [
            (W["title"], "title", []),
            (W["group"], "group", DATA["groups"]),
            *FIELDS,
            (W["text"], "text", []),
        ]

        def work():
            given, create = {name: self.values.get(name, "") for _, name, _ in named}, F.get("create", {})
            self.check(all(given.values()), "required")
            titles = [each["title"] for each in RECORDS.values() if each is not record]
            self.check(create.get("rule") != "duplicate" or given["title"] not in titles, "duplicate")
            self.check(
                create.get("rule") != "too_large" or int(given[FIELDS[0][1]]) <= create["most"], "too_large"
            )
            RECORDS[key] = record | given
            return f"/{key}"

        controls = (field(label, name, record.get(name, ""), options) for label, name, options in named)
        return self.form(W["save"], work, "".join(controls))

    def record(self, key, part):
        record = RECORDS[key]
        if part == "edit" and self.may("edit", record):
            return self.editor(key, record)
        if part == "delete" and self.may("delete", record):
            return self.form(W["sure"], lambda: RECORDS.pop(key) and "/list")
        facts = [(W["group"], "group"), (W["owner"], "owner"), *(each[:2] for each in FIELDS)]
        shown = f"<h1>{escape(record['title'])}</h1><p>{escape(record['text'])}</p>"
        shown += "".join(line(label, record[name]) for label, name in facts)
        return shown + "".join(self.managing(key, record)) + "".join(self.dealing(record))

    def managing(self, key, record):
        if self.may("edit", record):
            yield link(f"/{key}/edit", W["edit"])
        if self.may("delete", record) and F["delete"]["asks"]:
            yield link(f"/{key}/delete", W["delete"])
        elif self.may("delete", record):
            yield self.form(W["delete"], lambda: RECORDS.pop(key) and "/list")
        if self.may("hide", record):
            hidden = record.get("hidden")
            yield self.form(W["show" if hidden else "hide"], lambda: record.update(hidden=not hidden))
        if "stages" in F:
            names, steps = F["stages"]["names"], F["stages"]["steps"]
            yield line(W["stage"], record["stage"])
            if (at := names.index(record["stage"])) < 2 and self.may("stages", record, who=steps[at]["who"]):
                yield self.form(steps[at]["button"], lambda: record.update(stage=names[at + 1]))
        if self.may("note", record, "readers"):
            yield f"<h2>{W['note']}</h2><p>{escape(NOTES.get(key, ''))}</p>"
        if self.may("note", record):
            wording = field(W["note_field"], "note")
            yield self.form(W["note_button"], lambda: NOTES.update({key: self.values["note"]}), wording)
        for each in record["comments"] if "comments" in F else ():
            yield f"<p>{each['author']} wrote: {escape(each['text'])}</p>"
            if self.may("comments", each, "removers"):
                yield self.form(W["uncomment"], lambda each=each: record["comments"].remove(each))
        if self.may("comments", record):
            fresh = {"author": self.user["name"], "text": self.values.get("said")}
            yield self.form(W["post"], lambda: record["comments"].append(fresh), field(W["comment"], "said"))

    def dealing(self, record):
        name, number = (
            self.user and self.user["name"],
            int(self.values.get("bid") or self.values.get("number") or 0),
        )

        def offer(feature, button, holds, refusal, changes, controls=""):
            def work():
                self.check(holds, refusal)
                record.update(changes)

            return self.form(W[button], work, controls) if self.may(feature, record) else ""

        if "votes" in F:
            yield line(W["votes"], len(voters := record["voters"]))
            yield offer("votes", "vote", name not in voters, "voted", {"voters": [*voters, name]})
        if "rating" in F:
            given = record["ratings"]
            yield line(W["average"], f"{sum(given.values()) / len(given):.1f}" if given else "none")
            more = {"ratings": given | {name: int(self.values.get("stars", 0))}}
            yield offer(
                "rating", "rate", name not in given, "rated", more, field(W["stars"], "stars", "", "12345")
            )
        if "bids" in F:
            yield line(W["highest"], record["highest_bid"]) + line(W["bids"], record["bid_count"])
            enough = number >= record["highest_bid"] + F["bids"]["step"]
            raised = {"highest_bid": number, "bid_count": record["bid_count"] + 1}
            yield offer("bids", "bid", enough, "too_low", raised, field(W["offer"], "bid"))
        if "stock" in F:
            yield line(W["left"], left := record["left"])
            fits = 0 < number <= min(left, F["stock"]["most"] or left)
            yield offer(
                "stock", "order", fits, "too_many", {"left": left - number}, field(W["quantity"], "number")
            )
        if "loan" in F:
            yield line(W["holder"], record["holder"] or W["free"])
            yield offer("loan", "take", not record["holder"], "held", {"holder": name})
            if record["holder"] and self.may("loan", record, "releasers"):
                yield self.form(W["release"], lambda: record.update(holder=None))

    def groups(self):
        shown = "".join(f"<p>{escape(each)}</p>" for each in DATA["groups"])
        if not self.may("groups"):
            return shown
        named = field(W["new_group"], "name")
        return shown + self.form(W["add_group"], lambda: DATA["groups"].append(self.values["name"]), named)

    def notice_page(self):
        wording = field(W["notice_field"], "text")
        return self.form(W["announce"], lambda: DATA.update(notice=escape(self.values["text"])), wording)

    def contact(self):
        def work():
            MESSAGES.append(self.values["text"])
            self.session["flash"] = W["thanks"]

        return self.form(W["send"], work, field(W["name"], "name") + field(W["message"], "text"))

    def inbox(self):
        return "".join(f"<p>{escape(each)}</p>" for each in MESSAGES)

    def directory(self):
        return "".join(
            escape(each["name"]) + line(W["reference"], each["code"]) for each in PRIVATE["accounts"]
        )


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        values = dict(parse_qsl(self.rfile.read(int(self.headers.get("Content-Length", 0))).decode(), True))
        cookie, posted, page = (
            SimpleCookie(self.headers.get("Cookie", "")).get("s"),
            self.command == "POST",
            "",
        )
        key = cookie.value if cookie and cookie.value in SESSIONS else secrets.token_hex(16)
        headers = {"Set-Cookie": f"s={key}; HttpOnly; Path=/", "Content-Type": "text/html; charset=utf-8"}
        with LOCK:
            session = SESSIONS.setdefault(key, {"csrf": set()})
            try:
                if posted and values.get("csrf") not in session["csrf"]:
                    raise Redirect("/sign_in")
                session["csrf"].discard(values.get("csrf"))
                page = Visit(session, urlsplit(self.path).path, values, posted).whole()
            except Redirect as where:
                headers["Location"] = str(where)
        self.send_response_only(303 if "Location" in headers else 200)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(f'<link rel=icon href="data:,">{page}'.encode())

    do_POST = do_GET


ThreadingHTTPServer(("127.0.0.1", 3000), Handler).serve_forever()
