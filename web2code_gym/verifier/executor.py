"""Carries out steps and checks by rule."""

import time
from collections.abc import Callable, Sequence
from typing import TypeVar

from web2code_gym.browser.live import Query, User
from web2code_gym.browser.live.input import Control
from web2code_gym.browser.live.window import PATIENCE
from web2code_gym.verifier.step_parser import Check, Step
from web2code_gym.verifier.uploads import file_content, file_name, shows_picture

T = TypeVar("T")
_SECONDS_BETWEEN_LOOKS = 0.15
_SCROLLS = {"up": -1, "down": 1, "top": -100, "bottom": 100}


def perform(user: User, step: Step) -> str:
    """What was missing, or nothing if it was done."""
    if step.target is None:
        return _without_a_control(user, step)
    target = step.target
    if not (control := patiently(user, lambda: user.find(target), bool)):
        where = f' beside "{target.row}"' if target.row else ""
        return f'No {target.role or "control"} "{target.name}" can be reached{where}.'
    match step.verb:
        case "click" | "double-click":
            user.click(control, 1 + (step.verb == "double-click"))
        case "hover":
            user.hover(control)
        case "type":
            user.fill(control, step.value)
        case "check" | "uncheck" if (
            bool(control.checked) != (step.verb == "check") or control.checked is None
        ):
            user.click(control)
        case "select" if not choose(user, control, step.value):
            return f'"{target.name}" offers no "{step.value}".'
        case "upload" if not user.upload(
            control, name := file_name(step.value), file_content(name, step.content)
        ):
            return f'"{target.name}" asks for no file.'
    return ""


def choose(user: User, control: Control, value: str) -> bool:
    if control.picks:
        return user.pick(value)
    user.remember(value)
    user.click(control)
    # The same words often stand elsewhere on the page. The option is the one that has just appeared.
    if option := patiently(user, lambda: user.find(Query(value, fresh=True)), bool):
        user.click(option)
    return bool(option)


def first_failure(user: User, checks: Sequence[Check]) -> Check | None:
    """All have to hold at once."""
    return patiently(
        user, lambda: next((c for c in checks if _is_so(user, c) != c.holds), None), lambda c: not c
    )


def _without_a_control(user: User, step: Step) -> str:
    match step.verb:
        case "back" | "forward":
            user.travel(-1 if step.verb == "back" else 1)
        case "refresh":
            user.refresh()
        case "open":
            user.open(step.value)
        case "press":
            user.press(step.value)
        case "type":
            user.fill(None, step.value)
        case "scroll":
            user.scroll(_SCROLLS[step.value.lower()])
        case "wait":
            user.window.wait(min(PATIENCE, float(step.value or 1)))
        case "reveal" if not user.scroll_to(step.value):
            return f'There is no "{step.value}" to scroll to.'
    return ""


def _is_so(user: User, check: Check) -> bool | None:
    """None if what it speaks of is missing."""
    target = check.target
    match check.claim:
        case "text":
            alerted = any(target.name.lower() in each.lower() for each in user.window.alerts)
            return (alerted and not target.role and not target.row) or bool(user.sees(target))
        case "control":
            return user.sees_control(target)
        case "url":
            return target.name in user.window.url
        case "picture":
            return shows_picture(user.window.screenshot(whole=True), file_name(target.name))
        case "order":
            first, second = user.sees(target), user.sees(Query(check.value))
            if not (first and second):
                return None
            return first.x < second.x if abs(first.y - second.y) < first.height / 2 else first.y < second.y
    if not (control := user.find(target)):
        return None
    if check.claim == "checked":
        return bool(control.checked)
    return check.value in control.value if check.value else not control.value


def patiently(user: User, look: Callable[[], T], good: Callable[[T], bool]) -> T:
    """Looks again only while the page has a timer, a request or a socket that could still change it."""
    deadline = time.monotonic() + PATIENCE
    while not good(seen := look()) and (left := deadline - time.monotonic()) > 0:
        if not user.window.may_change():
            break
        user.window.wait(min(left, _SECONDS_BETWEEN_LOOKS))
        user.window.rest(left)
    return seen
