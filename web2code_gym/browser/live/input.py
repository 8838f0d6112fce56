"""A person's mouse and keyboard."""

from typing import NamedTuple, Protocol

from web2code_gym.browser.devtools import Json

_KEYS = {
    "Enter": 13,
    "Escape": 27,
    "Tab": 9,
    "Backspace": 8,
    "Delete": 46,
    "Space": 32,
    "PageUp": 33,
    "PageDown": 34,
    "End": 35,
    "Home": 36,
    "ArrowLeft": 37,
    "ArrowUp": 38,
    "ArrowRight": 39,
    "ArrowDown": 40,
}
KEYS = tuple(_KEYS)
KEY_NAMES = {name.lower(): name for name in KEYS} | {"esc": "Escape", "return": "Enter"}


class Control(NamedTuple):
    x: float
    y: float
    role: str = ""
    checked: bool | None = None
    value: str = ""
    picks: bool = False
    """Its value is chosen in a native picker."""


class Screen(Protocol):
    def call(self, method: str, **params: object) -> Json: ...

    def rest(self) -> None: ...


class Input:
    def __init__(self, window: Screen) -> None:
        self.window = window
        self.pointer: Control | None = None

    def hover(self, control: Control) -> None:
        self._mouse("mouseMoved", control)
        self.window.rest()

    def click(self, control: Control, times: int = 1) -> None:
        self._click(control, times)
        self.window.rest()

    def fill(self, control: Control | None, text: str) -> None:
        """Replaces what is in a field that was just found, or else in the one with the focus."""
        if control:
            self._click(control)
        self._key("a", 65, modifiers=2, commands=["selectAll"])
        if text[:-1]:
            self.window.call("Input.insertText", text=text[:-1])
        # The last letter is a key, for pages that listen to keys.
        if text:
            self._key(text[-1], ord(text[-1].upper()[0]) * text[-1].isalnum(), text=text[-1])
        else:
            self._key("Backspace", _KEYS["Backspace"])
        self.window.rest()

    def press(self, key: str) -> None:
        self._key(" " if key == "Space" else key, _KEYS[key], text={"Enter": "\r", "Space": " "}.get(key, ""))
        self.window.rest()

    def _click(self, control: Control, times: int = 1) -> None:
        self._mouse("mouseMoved", control)
        for count in range(1, times + 1):
            for kind in "mousePressed", "mouseReleased":
                self._mouse(kind, control, button="left", clickCount=count)

    def _mouse(self, kind: str, control: Control, **more: object) -> None:
        self.pointer = control
        self.window.call("Input.dispatchMouseEvent", type=kind, x=control.x, y=control.y, **more)

    def _key(self, key: str, number: int, **more: object) -> None:
        pressed = {"key": key, "code": key if key in _KEYS else "", "windowsVirtualKeyCode": number}
        self.window.call("Input.dispatchKeyEvent", type="keyDown", **pressed, **more)
        self.window.call("Input.dispatchKeyEvent", type="keyUp", **pressed)
