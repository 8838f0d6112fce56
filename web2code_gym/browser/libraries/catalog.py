"""Which packages we have, and which of their files pages load."""

import re
from importlib.resources import files
from typing import NamedTuple

from web2code_gym.store.registry import Pin


class Library(NamedTuple):
    files: str
    """A pattern for the paths that are served, spelled without `.min`."""
    main: tuple[str, ...] = ()
    """A URL without a path gets the first of these that the version has."""

    def serves(self, path: str) -> bool:
        return re.fullmatch(self.files, path) is not None


def _read_pins() -> list[Pin]:
    lines = files(__package__).joinpath("pins.txt").read_text(encoding="utf-8").splitlines()
    return [Pin(*line.split()) for line in lines if not line.startswith("#")]


def without_min(path: str) -> str:
    """One copy of a file, the minified one if there is one, answers to both names."""
    return re.sub(r"\.min(\.css|\.js)$", r"\1", path)


PINS = _read_pins()

_ALPINE = Library(r"dist/(cdn|alpine|module\.esm)\.js", ("dist/cdn.js", "dist/alpine.js"))
_BABEL = Library(r"babel\.js", ("babel.js",))
_POPPER = Library(r"dist/umd/popper\.js", ("dist/umd/popper.js",))
_REACT = Library(r"umd/react(-dom)?\.(development|production)\.js")
LIBRARIES = {
    "tailwindcss": Library(r"dist/(tailwind|base|components|utilities)\.css"),
    "@tailwindcss/browser": Library(r"dist/index\.global\.js", ("dist/index.global.js",)),
    "bootstrap": Library(
        r"dist/(css/bootstrap(-\w+)?(\.rtl)?\.css|js/bootstrap(\.bundle|\.esm)?\.js|fonts/[\w-]+\.woff2)",
        ("dist/js/bootstrap.js",),
    ),
    "bootstrap-icons": Library(r"font/(bootstrap-icons\.css|fonts/bootstrap-icons\.woff2)"),
    "popper.js": _POPPER,
    "@popperjs/core": _POPPER,
    "jquery": Library(r"dist/jquery(\.slim)?\.js", ("dist/jquery.js",)),
    "font-awesome": Library(r"css/font-awesome\.css|fonts/[\w-]+\.woff2"),
    "@fortawesome/fontawesome-free": Library(r"css/[\w-]+\.css|js/[\w-]+\.js|webfonts/[\w-]+\.woff2"),
    "react": _REACT,
    "react-dom": _REACT,
    "@babel/standalone": _BABEL,
    "babel-standalone": _BABEL,
    "vue": Library(
        r"dist/vue(\.global|\.esm[.-]browser)?(\.prod)?\.js", ("dist/vue.global.js", "dist/vue.js")
    ),
    "alpinejs": _ALPINE,
    **{f"@alpinejs/{plugin}": _ALPINE for plugin in ("collapse", "focus", "intersect", "persist")},
    "aos": Library(r"dist/aos\.(css|js)", ("dist/aos.js",)),
    "chart.js": Library(
        r"dist/(chart\.umd|chart|Chart(\.bundle)?)\.js|dist/Chart\.css",
        ("dist/chart.umd.js", "dist/chart.js", "dist/Chart.js"),
    ),
}

FONT = Library(r"files/[\w-]+-latin(-ext)?-(wght|\d+)-(normal|italic)\.woff2|(metadata|unicode)\.json")
FONTS = {pin.name.partition("/")[2]: pin for pin in PINS if pin.name.startswith("@fontsource")}
"""By Fontsource's name for the family, such as `open-sans`."""

SERVED = {pin: LIBRARIES[pin.name] for pin in PINS if pin.name in LIBRARIES} | dict.fromkeys(
    FONTS.values(), FONT
)
