"""Reads text off the pixels: whether it can be seen, in what colour, and the shape of its ink."""

import numpy as np

from web2code_gym.browser import Pixels
from web2code_gym.kernel import Flags, Floats, Indexes, Owners, kernel
from web2code_gym.rewards.appearance.surfaces import gap

SHAPE = 4
"""Ink per square em, its spread from top to bottom, its slant, and its balance from left to right."""
_LEAST_CONTRAST = 10
LEAST_SHARE_OWNED = 0.5
_LEAST_SHARE_INKED = 0.6
_PLAIN_SHARE = 0.4
_WIDEST_ICON = 1.6
_SHARP_STEP = 0.3


@kernel
def claim_lines(
    owners: Owners, lines: Indexes, texts: Indexes, layers: Indexes, covers: Indexes, veiled: Flags
) -> Indexes:
    """Gives each line's pixels to its text, and counts them.

    `covers` holds two layers for each box: it hides text below the first, and veils text below the second.
    """
    claimed = np.zeros(len(layers), np.int64)
    for n in range(len(lines)):
        text = texts[n]
        for y in range(lines[n, 1], lines[n, 3]):
            for x in range(lines[n, 0], lines[n, 2]):
                owner = owners[y, x]
                if owner < len(covers):
                    if covers[owner, 0] > layers[text]:
                        continue
                    if covers[owner, 1] > layers[text]:
                        veiled[text] = True
                owners[y, x] = len(covers) + text
                claimed[text] += 1
    return claimed


@kernel
def overlaid_shares(rects: Floats, orders: Floats, overlays: Floats) -> Floats:
    """Each overlay is a rectangle and its paint order, which is two numbers."""
    shares = np.zeros(len(rects))
    for i in range(len(rects)):
        left, top, right, bottom = rects[i]
        for j in range(len(overlays)):
            if (overlays[j, 4], overlays[j, 5]) > (orders[i, 0], orders[i, 1]):
                across = min(right, overlays[j, 2]) - max(left, overlays[j, 0])
                down = min(bottom, overlays[j, 3]) - max(top, overlays[j, 1])
                shares[i] += max(0.0, across) * max(0.0, down) / max(1.0, (right - left) * (bottom - top))
    return np.minimum(shares, 1)


@kernel
def find_ink(
    pixels: Pixels, owners: Owners, field: Indexes, size: float
) -> tuple[float, float, float, float]:
    """The line of text in a field: what differs from its ground and is no icon laid on it."""
    left, top, right, bottom = field[2], field[3], field[0], field[1]
    for y in range(field[1], field[3]):
        for x in range(field[0], field[2]):
            own = owners[y, x] == owners[field[3] - 1, field[0]]
            # A gradient or an inner shadow changes the ground from row to row.
            apart = min(gap(pixels, y, x, field[3] - 1, field[0]), gap(pixels, y, x, y, field[2] - 1))
            if own and apart > 2 * _LEAST_CONTRAST:
                left, top, right, bottom = min(left, x), min(top, y), max(right, x + 1), max(bottom, y + 1)
    if left >= right:
        return 0.0, 0.0, 0.0, 0.0
    return float(left), max(field[1], top - size / 4), float(right), min(field[3], bottom + size / 4)


@kernel
def read_texts(
    pixels: Pixels,
    owners: Owners,
    first_owner: int,
    lines: Indexes,
    starts: Indexes,
    claims: Floats,
    sizes: Floats,
    veiled: Flags,
    written: Floats,
) -> tuple[Floats, Floats, Floats, Floats]:
    """Each text's share of its pixels, its contrast (0 if it can't be seen), its colour and its shape.

    Text i has the lines from `starts[i]` to `starts[i + 1]`, and the share `written[i]` of it is not padding.
    """
    count = len(sizes)
    owned = np.zeros(count)
    contrast, colours, shapes = np.zeros(count), np.zeros((count, 3)), np.zeros((count, SHAPE))
    for i in range(count):
        own, owner = lines[starts[i] : starts[i + 1]], first_owner + i
        ground, ink = np.zeros(3), colours[i]
        owned[i], plain = _read_ground(pixels, owners, owner, own, ground, ink)
        # Over a picture any claim would find some ink.
        if owned[i] < LEAST_SHARE_OWNED or (veiled[i] and plain < _PLAIN_SHARE):
            continue
        if veiled[i] and np.isnan(claims[i, 0]):
            _read_mean_ink(pixels, own, ground, ink)
        if own[0, 2] - own[0, 0] < _WIDEST_ICON * sizes[i]:
            _tell_icon_from_ground(pixels[own[0, 1], own[0, 0]], ground, ink, claims[i])
        _prefer_claim(ground, ink, claims[i], plain >= _PLAIN_SHARE)
        strength = max(abs(ink[0] - ground[0]), abs(ink[1] - ground[1]), abs(ink[2] - ground[2]))
        if strength >= _LEAST_CONTRAST:
            inked, crisp = _read_shape(pixels, owners, owner, own, ground, ink, sizes[i], shapes[i])
            # A calm picture has shades that pass for ink, but no strokes.
            contrast[i] = strength * ((crisp if veiled[i] else inked) >= _LEAST_SHARE_INKED * written[i])
    return owned, contrast, colours, shapes


@kernel
def _read_ground(
    pixels: Pixels, owners: Owners, owner: int, lines: Indexes, ground: Floats, ink: Floats
) -> tuple[float, float]:
    """Finds the colour behind the text and the one furthest from it; returns the shares owned and plain."""
    tally = np.zeros((3, 256), np.int64)
    area = owned = 0
    for n in range(len(lines)):
        for y in range(lines[n, 1], lines[n, 3], 2):
            for x in range(lines[n, 0], lines[n, 2], 2):
                area += 1
                if owners[y, x] == owner:
                    owned += 1
                    for channel in range(3):
                        tally[channel, pixels[y, x, channel]] += 1
    if not owned:
        return 0.0, 0.0
    plain = owned
    for channel in range(3):
        level, seen = 0, tally[channel, 0]
        while 2 * seen < owned:
            level += 1
            seen += tally[channel, level]
        ground[channel], near = level, 0
        for other in range(max(0, level - 6), min(256, level + 7)):
            near += tally[channel, other]
        plain = min(plain, near)
    furthest = -1.0
    for n in range(len(lines)):
        for y in range(lines[n, 1], lines[n, 3]):
            for x in range(lines[n, 0], lines[n, 2]):
                red, green, blue = pixels[y, x, 0], pixels[y, x, 1], pixels[y, x, 2]
                away = abs(red - ground[0]) + abs(green - ground[1]) + abs(blue - ground[2])
                if away > furthest and owners[y, x] == owner:
                    furthest, ink[0], ink[1], ink[2] = away, red, green, blue
    return owned / area, plain / owned


@kernel
def _read_mean_ink(pixels: Pixels, lines: Indexes, ground: Floats, ink: Floats) -> None:
    """Of letters that a gradient fills. Full strokes outweigh their blended edges."""
    sums, total = np.zeros(3), 1e-9
    for left, top, right, bottom in lines:
        for y in range(top, bottom):
            for x in range(left, right):
                red, green, blue = pixels[y, x, 0], pixels[y, x, 1], pixels[y, x, 2]
                weight = (abs(red - ground[0]) + abs(green - ground[1]) + abs(blue - ground[2])) ** 3
                sums[0], sums[1], sums[2] = (
                    sums[0] + weight * red,
                    sums[1] + weight * green,
                    sums[2] + weight * blue,
                )
                total += weight
    ink[:] = sums / total if total >= 1 else ground


@kernel
def _tell_icon_from_ground(corner: Pixels, ground: Floats, ink: Floats, claim: Floats) -> None:
    """A solid glyph can fill most of its box, so that the commonest colour there is its own."""
    for channel in range(3):
        drawn = corner[channel] + claim[3] * (claim[channel] - corner[channel])
        if not abs(drawn - ground[channel]) < _LEAST_CONTRAST:
            return
    for channel in range(3):
        ink[channel], ground[channel] = ground[channel], corner[channel]


@kernel
def _prefer_claim(ground: Floats, ink: Floats, claim: Floats, plain: bool) -> None:
    """Thin strokes never reach their full colour, so the stated one stands if their ink is near it."""
    if np.isnan(claim[0]):
        return
    along = length = reach = 0.0
    for channel in range(3):
        stated = claim[3] * (claim[channel] - ground[channel])
        along += stated * (ink[channel] - ground[channel])
        length += stated**2
        reach += (ink[channel] - ground[channel]) ** 2
    borne_out = along > 0.5 * length and along**2 > 0.9 * length * reach
    # What stands out the other way, or further than the opacity allows, belongs to a picture behind.
    foreign = along <= 0 or reach > 3 * (255 * claim[3] + _LEAST_CONTRAST) ** 2
    if borne_out or foreign or not plain or length < _LEAST_CONTRAST**2:
        for channel in range(3):
            ink[channel] = ground[channel] + claim[3] * (claim[channel] - ground[channel])


@kernel
def _read_shape(
    pixels: Pixels,
    owners: Owners,
    owner: int,
    lines: Indexes,
    ground: Floats,
    ink: Floats,
    size: float,
    shape: Floats,
) -> tuple[float, float]:
    """Returns the shares of the text's length that have ink and sharp edges, in stretches of two ems."""
    red, green, blue = ink[0] - ground[0], ink[1] - ground[1], ink[2] - ground[2]
    length = red**2 + green**2 + blue**2
    zero = red * ground[0] + green * ground[1] + blue * ground[2]
    advance = 0
    for n in range(len(lines)):
        advance += lines[n, 2] - lines[n, 0]
    columns, edges = np.zeros(advance), np.zeros(advance)
    mass = by_y = by_y_squared = rising = falling = 0.0
    done = 0
    for n in range(len(lines)):
        left, top, width = lines[n, 0], lines[n, 1], lines[n, 2] - lines[n, 0]
        above, here = np.zeros(width + 2), np.zeros(width + 2)
        for y in range(top, lines[n, 3]):
            row = 0.0
            for x in range(width):
                seen = (
                    red * pixels[y, left + x, 0]
                    + green * pixels[y, left + x, 1]
                    + blue * pixels[y, left + x, 2]
                )
                if seen <= zero or owners[y, left + x] != owner:
                    here[x + 1] = 0.0
                    continue
                here[x + 1] = cover = min(1.0, (seen - zero) / length)
                row += cover
                columns[done + x] += cover
                edges[done + x] += x > 0 and cover - here[x] > _SHARP_STEP
                rising += cover * above[x + 2]
                falling += cover * above[x]
            mass, by_y, by_y_squared = mass + row, by_y + row * (y - top), by_y_squared + row * (y - top) ** 2
            above, here = here, above
        done += width
    if mass < 1:
        return 0.0, 0.0
    stretches = max(1, int(advance / (2 * size)))
    inked, edged, by_x = np.zeros(stretches), np.zeros(stretches), 0.0
    for x in range(advance):
        inked[x * stretches // advance] += columns[x]
        edged[x * stretches // advance] += edges[x]
        by_x += columns[x] * (x + 0.5)
    shape[0] = np.log(mass / (advance * size))
    shape[1] = np.sqrt(max(0.0, by_y_squared / mass - (by_y / mass) ** 2)) / size
    shape[2] = (rising - falling) / mass
    shape[3] = (by_x / mass - advance / 2) / max(advance, 2 * size)
    return np.count_nonzero(inked >= 1) / stretches, np.count_nonzero(edged >= size / 3) / stretches
