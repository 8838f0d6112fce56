"""A small site, and tasks on it with known bugs."""

from web2code_gym.browser import Box
from web2code_gym.browser.views import Step, View
from web2code_gym.envs.debug.task import Bug, Covered, DebugTask
from web2code_gym.envs.debug.task_set import ProjectTasks
from web2code_gym.projects.project import Project
from web2code_gym.workspace import Edit, Viewport, Workspace

DEBUG = "Web2Code-debug-v0"
PAGE = """\
<!DOCTYPE html>
<html>
<head><link rel="stylesheet" href="site.css"></head>
<body>
<nav>
  <a href="index.html">Home</a>
  <a href="prices.html">Prices</a>
  <button id="more">More</button>
</nav>
<ul id="menu" hidden><li>Opening hours</li><li>Wedding cakes</li></ul>
<h1>%s</h1>
<div class="cards">
  <p class="card">%s</p>
  <p class="card">Plum tart for 4 coins</p>
</div>
<script src="site.js"></script>
</body>
</html>
"""
FILES = {
    "index.html": PAGE % ("Corner bakery 🥐", "Rye bread every morning"),
    "prices.html": PAGE % ("What it costs", "A loaf for 3 coins"),
    "site.css": """\
:root {
  --accent: #b03a1e;
}
body {
  margin: 0;
  font: 18px/1.5 sans-serif;
}
nav {
  padding: 12px;
  background: #f3e3c8;
}
h1 {
  color: var(--accent);
}
.card {
  padding: 16px;
  background: #dde8f5;
}
@media (min-width: 500px) {
  .cards {
    display: flex;
    gap: 24px;
  }
}
""",
    "site.js": """\
const menu = document.getElementById("menu");
document.getElementById("more").addEventListener("click", () => {
  menu.hidden = !menu.hidden;
});
""",
}
WIDE, NARROW = Viewport(640, 400), Viewport(375, 400)
HOME, PRICES = View("/", WIDE), View("/prices.html", WIDE)
OPEN = HOME.then(Step("click", "More"))
CLOSED = OPEN.then(Step("click", "More"))


def bug(operator, path, old, new, *views):
    start = FILES[path].index(old)
    edit = Edit(start, start + len(old), new)
    return Bug(operator=operator, path=path, edit=edit, views=views, box=Box(0, 60, 300, 60))


TOKEN = bug("token", "site.css", "#b03a1e", "#1e50b0", HOME, PRICES)
DEAD = bug("handler", "site.js", '"click"', '"dblclick"', OPEN)
STUCK = bug("logic", "site.js", "!menu.hidden", "false", CLOSED)
WORDS = bug("reword", "prices.html", "What it costs", "Where we are", PRICES)
NEAR = bug("respace", "site.css", "16px", "20px", HOME)
TASKS = [
    (TOKEN,),
    (DEAD,),
    (STUCK,),
    (DEAD, WORDS),
    (TOKEN, NEAR, DEAD.model_copy(update={"reported": False})),
]


def project():
    return Project("bakery", Workspace({path: text.encode() for path, text in FILES.items()}))


def write_tasks(folder):
    views = HOME, PRICES, OPEN, HOME._replace(viewport=NARROW)
    more = {"prices.html:8": OPEN.steps[0]._replace(x=150, y=25)}
    survey = tuple(
        Covered(view=each, anchors=(*more,), controls=more)
        if each == PRICES
        else Covered(view=each, anchors=())
        for each in views
    )
    tasks = tuple(DebugTask(level="hard" if len(bugs) > 1 else "easy", bugs=bugs) for bugs in TASKS)
    ProjectTasks(project(), survey, tasks).write(folder)
    return folder


def block(path, old, new):
    return f"{path}\n<<<<<<< SEARCH\n{old}\n=======\n{new}\n>>>>>>> REPLACE\n"
