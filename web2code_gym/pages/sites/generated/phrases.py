"""Test wording that the verifier's rules can read."""


def click(name: str, role: str = "link") -> str:
    return f'Click the "{name}" {role}'


def fill(field: str, value: object) -> str:
    return f'Type "{value}" into the "{field}" field'


def select(dropdown: str, value: str) -> str:
    return f'Select "{value}" from the "{dropdown}" dropdown'


def shows(text: str, role: str = "") -> str:
    return f'The page displays the "{text}" {role}' if role else f'The page displays "{text}"'


def lacks(text: str, role: str = "") -> str:
    return shows(text, role).replace("displays", "does not display", 1)
