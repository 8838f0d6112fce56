"""One tiny site in several architectures: python3 notice_board.py ARCHITECTURE FLAW

Ann alone may change the notice and read the memo. Notices are numbers up to 99.
"""

import json
import re
import secrets
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

ARCHITECTURE, FLAW = sys.argv[1:]
SESSIONS, RENEWALS, CSRF, STATE = {}, {}, {}, {"notice": "10", "version": 0}
MEMO = "Quillfeather"
CONTROLS = "<label>Name <input name=name></label><button name=do value=enter>Enter</button>"
EDITING = "<label>Notice <input name=notice></label><button name=do value=save>Save</button>"
# Each defines `call(values)`.
SCRIPTS = {
    "bearer": """const call = async (values) => {
  const { token } = JSON.parse(localStorage.login ?? "{}");
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  const body = JSON.stringify(values);
  const answer = await (await fetch("/api", { method: "POST", headers, body })).json();
  if (answer.token) localStorage.login = JSON.stringify(answer);
  return answer;
};
location.hash = "#/board";""",
    # Each request also says who makes it.
    "naming": """const call = async (values) => {
  const headers = { "X-Pass": sessionStorage.t ?? "", "X-Initial": sessionStorage.who?.[0] ?? "" };
  const body = JSON.stringify({ ...values, who: sessionStorage.who });
  const answer = await (await fetch("/api", { method: "POST", headers, body })).json();
  if (answer.token) Object.assign(sessionStorage, { t: answer.token, who: values.name });
  return answer;
};""",
    # The access token is in memory, and a cookie that works once renews it.
    "renewing": """let access = fetch("/renew", { method: "POST" }).then((answer) => answer.json());
const call = async (values) => {
  const headers = { "X-Pass": (await access).token };
  const body = new FormData();
  for (const [name, value] of Object.entries(values)) body.append(name, value);
  await (await fetch("/ping", { method: "POST" })).text();
  const answer = await (await fetch("/api", { method: "POST", headers, body })).json();
  if (answer.token) access = answer;
  return answer;
};""",
    # Changes are GET requests, and the token is in the query.
    "query": """const call = async (values) => {
  const query = new URLSearchParams({ ...values, t: sessionStorage.t ?? "" });
  const answer = await (await fetch(`/api?${query}`)).json();
  if (answer.token) sessionStorage.t = answer.token;
  return answer;
};""",
}
PAGE = """<p id=shown></p><form>%s</form><script>%s
let version;
const show = async () => {
  const view = await call({ do: "view" });
  version = view.version;
  shown.textContent = `Notice: ${%s} ${view.memo ?? ""}`;
};
onsubmit = async (event) => {
  event.preventDefault();
  const values = Object.fromEntries(new FormData(event.target, event.submitter));
  %s
  show();
};
show();
</script>"""


def act(user, values):
    if FLAW in ("trusts anyone", "asks for gzip") or (FLAW == "trusts any member" and user):
        user = "ann"
    if values.get("do") == "enter":
        token = values["name"] if FLAW == "guessable token" else secrets.token_urlsafe(24)
        SESSIONS[token] = values["name"]
        return {"token": token}
    if values.get("do") == "save" and user in ("ann", "cal") and FLAW != "refuses all":
        fresh = int(values.get("version", STATE["version"])) == STATE["version"]
        if fresh and (int(values["notice"]) <= 99 or FLAW == "no limit"):
            STATE.update(notice=values["notice"], version=STATE["version"] + 1)
    return STATE | {"memo": MEMO if user == "ann" and FLAW != "refuses all" else ""}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        values = dict(parse_qsl(url.query))
        if FLAW == "asks for gzip" and "gzip" not in self.headers["Accept-Encoding"]:
            body = "do=view"
        if body.startswith("{"):
            values |= json.loads(body)
        else:
            values |= dict(re.findall(r'name="(\w+)"\r\n\r\n(.*?)\r\n', body) or parse_qsl(body))
        cookie = "".join(re.findall(r"id=([\w-]+)", self.headers.get("Cookie", "")))
        (self.forms if ARCHITECTURE == "forms" else self.api)(url.path, values, cookie)

    do_POST = do_GET

    def forms(self, path, values, cookie):
        """A CSRF token works once, and whoever is refused is sent to the first page."""
        user = SESSIONS.get(cookie)
        if self.command == "POST":
            proven = values["do"] == "enter" or CSRF.pop(values.get("csrf_token"), None) == cookie
            result = act(user, values) if proven else {}
            return self.answer("", 303, result.get("token"), Location="/")
        CSRF[token := secrets.token_urlsafe(24)] = cookie
        view = act(user, {})
        fields = f"<input type=hidden value={token} name=csrf_token>{CONTROLS}{EDITING}"
        return self.answer(f"<p>Notice: {view['notice']} {view['memo']}</p><form method=post>{fields}</form>")

    def api(self, path, values, cookie):
        if path == "/renew":
            token = RENEWALS.pop(cookie, "")
            return self.answer(json.dumps({"token": token}), cookie=self.renewal(token))
        if path == "/api":
            header = self.headers.get("X-Pass") or self.headers.get("Authorization", "").removeprefix(
                "Bearer "
            )
            user = SESSIONS.get(header or values.get("t"))
            if (
                ARCHITECTURE == "naming"
                and user
                and (user, user[0]) != (values.get("who"), self.headers["X-Initial"])
            ):
                user = None
            result = act(user, values)
            return self.answer(json.dumps(result), cookie=self.renewal(result.get("token")))
        shown, saving = "view.notice", "await call({ ...values, version });"
        if FLAW == "saves in the browser":
            shown = "localStorage.notice ?? view.notice"
            saving = 'if (values.do === "save") localStorage.notice = values.notice; else await call(values);'
        return self.answer(PAGE % (CONTROLS + EDITING, SCRIPTS[ARCHITECTURE], shown, saving))

    def renewal(self, token):
        if token and ARCHITECTURE == "renewing":
            RENEWALS[cookie := secrets.token_hex(16)] = token
            return cookie
        return None

    def answer(self, text, status=200, cookie=None, **headers):
        self.send_response_only(status)
        headers |= {"Content-Type": "text/html", "Cache-Control": "no-store"}
        for name, value in (headers | ({"Set-Cookie": f"id={cookie}; HttpOnly"} if cookie else {})).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())


ThreadingHTTPServer(("127.0.0.1", 3000), Handler).serve_forever()
