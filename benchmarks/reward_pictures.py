"""Draws the pictures of docs/rewards.md: python -m benchmarks.reward_pictures FOLDER"""

import sys
from pathlib import Path

import gymnasium
from PIL import Image

from benchmarks.episode_picture import stacked
from web2code_gym.envs.pictures import side_by_side
from web2code_gym.tools.audit.cheats import CHEATS
from web2code_gym.tools.audit.partial_repairs import by_degrees, by_parts
from web2code_gym.tools.audit.playing import Player
from web2code_gym.tools.audit.turn import AuditTurn

TURNS = {"micro": {"task": 7, "turn": 1}, "macro": {"task": 19, "turn": 0}}
WIDTH, HEIGHT = 720, 400


def answers(kind: str, turn: AuditTurn) -> dict[str, str]:
    if kind == "micro":
        half, most = by_degrees(turn)
        honest = {"Half mended": half, "7/8 mended": most}
        cheats = {"Hidden": "make invisible", "Covered": "cover with a flat box"}
    else:
        honest = {"Partly rebuilt": by_parts(turn)[-1], "Roughly rebuilt": by_degrees(turn)[0]}
        cheats = {"Spacer": "spacer in the right colour", "Filler text": "filler text"}
    faked = {name: CHEATS[policy](turn) for name, policy in cheats.items()}
    return {"Nothing": turn.corrupted.html, **faked, **honest, "Exact": turn.target.html}


def draw(kind: str) -> Image.Image:
    with gymnasium.make(
        f"web2code_gym:MTWeb2Code-{kind}-v0", split="test", reward="guarded", difficulty="easy"
    ).unwrapped as env:
        env.reset(options=TURNS[kind])
        turn = AuditTurn(env.state(), env.core.browser)
        box, player, panels = turn.box, Player(turn, env.core), []
        left = max(0, min(box.x - 40, turn.target.snapshot.page.width - WIDTH))
        window = box._replace(x=left, y=max(0, box.y - 80), width=WIDTH, height=HEIGHT)
        for name, html in answers(kind, turn).items():
            pay, render = player.pay(html), env.core.browser.render(turn.corrupted.workspace.with_html(html))
            caption = f"{name}: paper {pay.paper:.2f}, guarded {pay.guarded:.2f}"
            panels.append((caption, Image.fromarray(render.crop(window))))
    return stacked([side_by_side(dict(panels[:3])), side_by_side(dict(panels[3:]))])


if __name__ == "__main__":
    for each in TURNS:
        draw(each).save(Path(sys.argv[1]) / f"rewards-{each}.webp", quality=80)
