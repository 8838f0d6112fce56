"""Draws the README's picture: python -m benchmarks.episode_picture FILE"""

import sys

import gymnasium
from PIL import Image

from web2code_gym.browser import VIEWPORT_HEIGHT, VIEWPORT_WIDTH
from web2code_gym.envs.pictures import boxed, side_by_side

TASK = 7
WIDTH, HEIGHT = 720, 260


def around_box(picture: Image.Image, x: int, y: int) -> Image.Image:
    left, top = max(0, min(x - 40, VIEWPORT_WIDTH - WIDTH)), max(0, min(y - 60, VIEWPORT_HEIGHT - HEIGHT))
    return picture.crop((left, top, left + WIDTH, top + HEIGHT))


def stacked(rows: list[Image.Image]) -> Image.Image:
    sheet = Image.new("RGB", (rows[0].width, len(rows) * rows[0].height))
    for number, row in enumerate(rows):
        sheet.paste(row, (0, number * row.height))
    return sheet


def draw(task: int) -> Image.Image:
    rows = []
    with gymnasium.make(
        "web2code_gym:MTWeb2Code-micro-v0", split="test", reward="guarded", difficulty="easy"
    ).unwrapped as env:
        seen, _ = env.reset(options={"task": task})
        over = False
        while not over:
            before = seen
            seen, reward, over, _, _ = env.step(env.oracle_action())
            x, y = before["box"][:2]
            panels = {
                f"Turn {len(rows) + 1}: the page": boxed(before["screenshot"], before["box"]),
                f"Its target. The repair earns {reward:.2f}": boxed(
                    before["reference"], before["reference_box"]
                ),
            }
            rows.append(side_by_side({name: around_box(each, x, y) for name, each in panels.items()}))
    return stacked(rows)


if __name__ == "__main__":
    draw(TASK).save(sys.argv[1], quality=80)
