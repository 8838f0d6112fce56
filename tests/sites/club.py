"""A rowing club's site, in other code or with parts missing, and its loosely worded tests."""

import re
from dataclasses import replace

from web2code_gym.pages.sites.task import SiteTask
from web2code_gym.pages.sites.workflows import Case, Resolution, Workflow
from web2code_gym.workspace import Workspace

_STYLE = """<!DOCTYPE html><meta charset=utf-8><style>body { margin: 0; font: 15px sans-serif }
.bar { display: flex; gap: 20px; padding: 14px; background: #124 } .go { color: #bcd; cursor: pointer }
.go:hover { color: gold } .on { color: white; font-weight: bold } .body { padding: 16px; min-height: 330px }
.big { font-size: 30px; margin: 8px 0 } .mid { font-size: 19px; margin: 6px 0 }
.all { display: flex; gap: 14px }
.one { border: 1px solid #999; padding: 10px; width: 200px } .end { padding: 12px; background: #ddd }
.line { display: grid; grid-template-columns: repeat(3, 170px); padding: 4px }
.lit { color: blue; cursor: pointer }
.pop { position: fixed; inset: 140px 220px; background: white; border: 2px solid; padding: 16px }</style>"""
_MENU = {"index": "Home", "events": "Events", "fees": "Fees", "booking": "Booking"}
_PICTURE = "<svg width=120 height=70><circle cx=60 cy=35 r=30 fill={} /></svg>"
_EVENTS = {
    "Spring regatta": "Six lanes under the old bridge",
    "Night paddle": "Lanterns and hot soup on the lake",
    "Harvest sprint": "Five hundred metres for juniors",
}
_FEES = [
    ("Name", "Date", "Fee"),
    ("Adult rower", "1 March", "$120"),
    ("Junior rower", "1 April", "$60"),
    ("Guest coxswain", "9 June", "$15"),
]
TITLES = {
    "index": "Row with the river",
    "events": "Coming up",
    "fees": "What it costs",
    "booking": "Take out a boat",
}
PARTS = {
    "pictures": f"<div class=all>{''.join(map(_PICTURE.format, ('teal', 'orange', 'navy')))}</div>",
    "story": "<p>Our boathouse has stood at the weir since 1904, and its founders built every early hull"
    " by hand.</p>",
    "cards": "<div class=all>"
    + "".join(
        f"<article class=one><h2 class=mid>{name}</h2><p>{text}</p><a class=lit"
        f" href='event-{at}.html'>Details</a></article>"
        for at, (name, text) in enumerate(_EVENTS.items())
    )
    + "</div>",
    "table": "<table>"
    + "".join(f"<tr class=line>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in _FEES)
    + "</table>",
    "terms": "<p>Membership is open to anyone who meets the requirements: swim fifty metres, and attend"
    " one drill.</p>",
    "form": "<form><p><label>Full name <input></label></p><p><label>Email <input></label></p>"
    "<button type=button onclick='pop.hidden = false'>Reserve</button></form>",
    "advice": "<p>Boats are kept for a quarter of an hour after the reserved time, then lent to others.</p>",
    "dialog": "<div id=pop class=pop hidden><h2 class=mid>All set</h2><button onclick='pop.hidden = true'>×"
    "</button></div>",
}
_BODIES = {
    "index": ("story", "pictures"),
    "events": ("cards",),
    "fees": ("terms", "table"),
    "booking": ("advice", "form", "dialog"),
}
CASES = {
    "events": (
        ["Click the link related to events"],
        ["The page navigates to the events page", "The page displays a list of event cards"],
    ),
    "active": ([], ["The EVENTS tab in the navigation menu is highlighted or active"]),
    "event": (
        ['Click the "Night paddle" event card'],
        ["The detail page for the selected event opens", 'The heading "Night paddle" is visible on the page'],
    ),
    "back": (
        ["Navigate back using the browser back button"],
        ["Three cards are shown side by side, each with a title and a link"],
    ),
    "fees": (["Go to the Fees page"], ["The page displays the fees page content"]),
    "table": ([], ["The page displays a table with columns for Name, Date and Fee"]),
    "terms": ([], ["The page displays membership information and requirements"]),
    "form": (
        ["Open the booking page from the top menu"],
        ["The page displays a booking form with fields for name and email"],
    ),
    "dialog": (["Fill in all the fields", "Submit the form"], ['A dialog titled "All set" appears']),
    "closed": (["Close the dialog"], ["The dialog is no longer visible"]),
    "home": (["Click the logo at the top of the page"], ["The browser returns to the homepage"]),
    "pictures": ([], ["A grid of images is displayed on the page"]),
}
_SHOTS = {"homepage": 0, "events": 1, "fees": 5, "booking": 8}


def site(dress=lambda name, title, body: f"<h1 class=big>{title}</h1>{body}", **parts):
    """`dress` makes a page's own content, and `parts` replace those of the same name."""
    pages = {
        name: (TITLES[name], "".join((PARTS | parts)[each] for each in used))
        for name, used in _BODIES.items()
    }
    pages |= {
        f"event-{at}": (name, f"<p>{text}. Crews meet at the slipway an hour before the start.</p>")
        for at, (name, text) in enumerate(_EVENTS.items())
    }

    def page(name):
        links = "".join(
            f"<a class='go {'on' * (each == name)}' href='{each}.html'>{label}</a>"
            for each, label in _MENU.items()
        )
        logo = "<a class=go style='font-size: 20px' href='index.html'>Weir Club</a>"
        bar = f"<nav class=bar>{logo}{links}</nav>"
        end = "<footer class=end>© Weir Club</footer>"
        return f"{_STYLE}{bar}<main class=body>{dress(name, *pages[name])}</main>{end}"

    return {f"{name}.html": page(name).encode() for name in pages}


def in_divs(files):
    """The same to the eye, with no telling tag, and at other addresses."""

    def rewritten(html):
        html = re.sub(
            r"href='([\w-]+)\.html'", lambda it: f"""onclick="location = '{moved(it[1])}.html'" """, html
        )
        return re.sub(r"<(/?)(?:nav|main|footer|article|h1|h2|table|tr|td|form|a|p)\b", r"<\1div", html)

    def moved(name):
        return name if name == "index" else f"p{sum(name.encode())}"

    return {f"{moved(path[:-5])}.html": rewritten(data.decode()).encode() for path, data in files.items()}


def task(verifier, cases=CASES):
    """Its prototypes are pictures of `site()`."""

    def tests(cases):
        content = [Case(objective=name, actions=do, validations=see) for name, (do, see) in cases.items()]
        shots = {name: {"idx": at} for name, at in _SHOTS.items()}
        return (
            Workflow(index=0, content=content, resolution=Resolution(width=800, height=450), prototype=shots),
        )

    sound = verifier.with_prototypes(
        SiteTask("club", 2, "unknown", "A club", Workspace({}), {}, tests(CASES), site())
    )
    return replace(sound, workflows=tests(cases))
