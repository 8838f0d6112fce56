"""Draws an app's design tokens, under the names that Tailwind's `@theme` gives a meaning to."""

from random import Random
from typing import NamedTuple

from web2code_gym.pages.generator.theme import oklch

_BODY_FONTS = ("Inter, sans-serif", "Lato, sans-serif", '"Open Sans", sans-serif')
_HEADING_FONTS = (*_BODY_FONTS, "Caladea, serif", '"Liberation Sans", sans-serif')
# Name -> lightness in a light theme, lightness in a dark one, chroma.
_GREYS = {
    "page": (0.975, 0.19, 0.008),
    "surface": (1.0, 0.24, 0.008),
    "line": (0.89, 0.36, 0.014),
    "ink": (0.25, 0.95, 0.02),
    "muted": (0.5, 0.73, 0.025),
}


class Tokens(NamedTuple):
    variables: dict[str, str]
    breakpoints: dict[str, int]
    """In pixels. CSS variables can't be used in a media query."""


def draw_tokens(rng: Random) -> Tokens:
    radius = rng.choice([4, 6, 8, 10, 12, 16, 20])
    variables = {f"color-{name}": value for name, value in _draw_colours(rng).items()} | {
        "font-sans": rng.choice(_BODY_FONTS),
        "font-heading": rng.choice(_HEADING_FONTS),
        "text-display": f"{rng.randrange(36, 50, 2)}px",
        "text-title": f"{rng.randrange(20, 30, 2)}px",
        "radius-card": f"{radius}px",
        "radius-control": f"{rng.choice([radius // 2, min(radius, 10)])}px",
        "spacing-card": f"{rng.randrange(16, 28, 2)}px",
        "spacing-gutter": f"{rng.randrange(12, 28, 4)}px",
        "container-page": f"{rng.randrange(980, 1200, 20)}px",
        "shadow-popup": f"0 {rng.randint(6, 12)}px {rng.randrange(20, 36, 4)}px rgb(0 0 0 / 0.2)",
    }
    ranges = {"sm": (520, 660), "md": (720, 860), "lg": (960, 1140)}
    return Tokens(variables, {name: rng.randrange(*between, 20) for name, between in ranges.items()})


def _draw_colours(rng: Random) -> dict[str, str]:
    # From teal round to red, since a green or amber brand would look like a status.
    hue, chroma, dark = rng.randrange(190, 395) % 360, rng.uniform(0.1, 0.18), rng.random() < 0.2
    colours = {name: oklch(night if dark else day, tint, hue) for name, (day, night, tint) in _GREYS.items()}
    strong, soft = (rng.uniform(0.74, 0.8), 0.32) if dark else (rng.uniform(0.45, 0.53), 0.94)
    hues = {"brand": hue, "good": rng.randint(140, 165), "warn": rng.randint(55, 80)}
    for name, its_hue in hues.items():
        colours |= {name: oklch(strong, chroma, its_hue), f"{name}-soft": oklch(soft, 0.04, its_hue)}
    colours["brand-hover"] = oklch(strong + (0.12 if dark else -0.12), chroma, hue)
    return colours | {"bad": oklch(strong, 0.19, rng.randint(15, 30))}
