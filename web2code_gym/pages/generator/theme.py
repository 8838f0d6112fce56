"""Draws the values behind the `var(--token)`s of the stylesheets: palette, type and spacing."""

import math
import random
from dataclasses import dataclass
from functools import lru_cache

from web2code_gym.pages.generator.domains import Family, Look

_INTER = "Inter, sans-serif"
_LATO = "Lato, sans-serif"
_OPEN_SANS = '"Open Sans", sans-serif'
_GROTESQUE = '"Liberation Sans", sans-serif'
_CALADEA = "Caladea, serif"
_MONO = '"Liberation Mono", monospace'

# Name -> heading, body.
_TYPEFACES = {
    "inter": (_INTER, _INTER),
    "lato": (_LATO, _LATO),
    "open": (_OPEN_SANS, _OPEN_SANS),
    "grotesque": (_GROTESQUE, _GROTESQUE),
    "editorial": (_CALADEA, _LATO),
    "bookish": (_CALADEA, _CALADEA),
    "classic": ('"Liberation Serif", serif', _OPEN_SANS),
    "slab": ('"DejaVu Serif", serif', _INTER),
    "terminal": ('"DejaVu Sans Mono", monospace', _INTER),
    "dejavu": ('"DejaVu Sans", sans-serif',) * 2,
    "cjk": ('"WenQuanYi Micro Hei", sans-serif',) * 2,
}
_STATUS_HUES = {"good": 152, "warn": 70, "bad": 25, "info": 250}
_WHITE = "#ffffff"
# The font families that generated pages use, and their Debian packages.
FONT_PACKAGES = {
    "Liberation Sans": "fonts-liberation",
    "DejaVu Sans": "fonts-dejavu-core",
    "Noto Color Emoji": "fonts-noto-color-emoji",
    "Inter": "fonts-inter",
    "Lato": "fonts-lato",
    "Open Sans": "fonts-open-sans",
    "Caladea": "fonts-crosextra-caladea",
    "WenQuanYi Micro Hei": "fonts-wqy-microhei",
}


@dataclass(frozen=True)
class Theme:
    hue: int
    accent_hue: int
    centred: bool  # section headings
    colours: dict[str, str]
    metrics: dict[str, str]  # an empty value drops the declaration that uses it


def draw_theme(rng: random.Random, look: Look, family: Family) -> Theme:
    hue = rng.choice(look.hues) + rng.randint(-10, 10)
    accent_hue = rng.choice([45, 70, 20] if 130 < hue < 320 else [175, 200, 250])
    dark = rng.random() < look.dark_share
    colours = _dark_palette(rng, hue) if dark else _light_palette(rng, hue, family)
    for name, tone_hue in {**_STATUS_HUES, "accent": accent_hue}.items():
        colours[name] = oklch(0.79 if dark else 0.52, 0.14, tone_hue)
        colours[f"{name}-soft"] = oklch(0.32 if dark else 0.95, 0.045, tone_hue)
    colours["deep-accent"] = oklch(0.85, 0.09, hue)
    colours["highlight"] = oklch(0.76, 0.14, accent_hue)
    colours |= _chrome_palette(rng, colours, hue, dark)
    centred = family == "site" and rng.random() < 0.5
    return Theme(hue, accent_hue, centred, colours, _metrics(rng, look, family, dark))


def _light_palette(rng: random.Random, hue: int, family: Family) -> dict[str, str]:
    grey_hue = rng.choice([hue, hue, 260, 80] if family == "site" else [hue, 260])
    lightness, chroma = rng.uniform(0.42, 0.5), rng.uniform(0.1, 0.19)
    tinted = family == "app" or rng.random() < 0.55
    return {
        "page": oklch(0.978, 0.007, grey_hue) if tinted else _WHITE,
        "surface": _WHITE,
        "subtle": oklch(0.955, 0.01, grey_hue),
        "line": oklch(0.9, 0.012, grey_hue),
        "ink": oklch(0.25, 0.025, grey_hue),
        "muted": oklch(0.5, 0.025, grey_hue),
        "brand": oklch(lightness, chroma, hue),
        "brand-soft": oklch(0.94, 0.03, hue),
        "brand-mid": oklch(0.8, 0.08, hue),
        "on-brand": _WHITE,
        "deep": oklch(0.27, 0.05, hue),
        "on-deep": _WHITE,
        "deep-muted": oklch(0.8, 0.03, hue),
        "deep-line": oklch(0.37, 0.055, hue),
    }


def _dark_palette(rng: random.Random, hue: int) -> dict[str, str]:
    grey_hue, tint = rng.choice([hue, 265]), rng.uniform(0.008, 0.03)
    return {
        "page": oklch(0.19, tint, grey_hue),
        "surface": oklch(0.24, tint, grey_hue),
        "subtle": oklch(0.285, tint, grey_hue),
        "line": oklch(0.34, tint, grey_hue),
        "ink": oklch(0.95, 0.006, grey_hue),
        "muted": oklch(0.73, 0.02, grey_hue),
        "brand": oklch(0.76, 0.14, hue),
        "brand-soft": oklch(0.32, 0.055, hue),
        "brand-mid": oklch(0.5, 0.09, hue),
        "on-brand": oklch(0.18, 0.03, hue),
        "deep": oklch(0.14, tint, grey_hue),
        "on-deep": _WHITE,
        "deep-muted": oklch(0.74, 0.02, grey_hue),
        "deep-line": oklch(0.28, tint, grey_hue),
    }


def _chrome_palette(rng: random.Random, colours: dict[str, str], hue: int, dark: bool) -> dict[str, str]:
    """Headers and sidebars are plain, deep or in the brand's hue."""
    plain = [colours[name] for name in ("surface", "ink", "muted", "line", "brand-soft", "brand", "on-brand")]
    deep = [colours[name] for name in ("deep", "on-deep", "deep-muted", "deep-line", "deep-line")]
    deep += [colours["deep-accent"], colours["deep"]]
    shade, fill = oklch(0.35, 0.1, hue), oklch(0.42, 0.12, hue)
    branded = [fill, _WHITE, oklch(0.9, 0.035, hue), oklch(0.5, 0.11, hue), shade, _WHITE, shade]
    values = rng.choice([plain, deep] if dark else [plain, plain, deep, branded])
    names = ("", "-ink", "-muted", "-line", "-soft", "-accent", "-on-accent")
    return {f"bar{name}": value for name, value in zip(names, values, strict=True)}


def _metrics(rng: random.Random, look: Look, family: Family, dark: bool) -> dict[str, str]:
    heading, body = _TYPEFACES[rng.choice(look.typefaces)]
    radius = rng.choice(look.radii)
    text = 14 if family == "app" or "DejaVu" in body else rng.choice([15, 15, 16])
    # DejaVu runs about a fifth wider than the others.
    display = rng.choice([32, 34]) if "DejaVu" in heading else rng.choice([38, 42, 46])
    pixels = {
        "text": text,
        "text-small": text - 2,
        "text-large": text + 2,
        "text-title": 18 if family == "app" else rng.choice([22, 24, 26]),
        "text-heading": 18 if family == "app" or "DejaVu" in heading else 20,
        "text-figure": rng.choice([24, 26, 28]),
        "text-display": display,
        "gap": rng.choice([16, 20] if family == "app" else [20, 24]),
        "pad": rng.choice([16, 20] if family == "app" else [20, 24]),
    }
    return {name: f"{value}px" for name, value in pixels.items()} | {
        "font-body": body,
        "font-heading": "" if heading == body else heading,
        "scheme": "dark" if dark else "",
        "font-mono": _MONO,
        "weight-heading": rng.choice(["600", "700"]),
        "radius": f"{radius}px" if radius else "",
        "radius-small": f"{min(radius, 8)}px" if radius else "",
        "radius-button": "24px" if radius >= 12 else f"{min(radius, 8)}px",
        "radius-badge": "12px" if radius >= 6 else "2px",
        "shadow": "0 1px 2px #0000001a" if radius and not dark and rng.random() < 0.35 else "",
    }


@lru_cache(maxsize=4096)
def oklch(lightness: float, chroma: float, hue: float) -> str:
    """As hex. Equal lightness looks equally light at every hue, so contrast survives a change of hue.

    Gives up chroma until the colour fits in sRGB.
    """
    channels = _linear_rgb(lightness, chroma, hue)
    while chroma > 0.002 and not all(0 <= channel <= 1 for channel in channels):
        chroma *= 0.9
        channels = _linear_rgb(lightness, chroma, hue)
    return "#" + "".join(f"{round(255 * _gamma(channel)):02x}" for channel in channels)


def _linear_rgb(lightness: float, chroma: float, hue: float) -> tuple[float, float, float]:
    a, b = chroma * math.cos(math.radians(hue)), chroma * math.sin(math.radians(hue))
    long = (lightness + 0.39634 * a + 0.21580 * b) ** 3
    medium = (lightness - 0.10556 * a - 0.06385 * b) ** 3
    short = (lightness - 0.08948 * a - 1.29149 * b) ** 3
    return (
        4.07674 * long - 3.30771 * medium + 0.23097 * short,
        -1.26844 * long + 2.60976 * medium - 0.34132 * short,
        -0.00420 * long - 0.70342 * medium + 1.70762 * short,
    )


def _gamma(linear: float) -> float:
    linear = min(1.0, max(0.0, linear))
    return 12.92 * linear if linear <= 0.0031308 else 1.055 * math.pow(linear, 1 / 2.4) - 0.055
