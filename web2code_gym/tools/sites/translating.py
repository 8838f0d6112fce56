"""Has a model put a task's unread sentences into rule sentences, and keeps those that the task bears out."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple

from web2code_gym.limits import MAX_WORDING_CHARS
from web2code_gym.models import Endpoint, UnusableAnswer, ask
from web2code_gym.pages.sites.task import SiteTask
from web2code_gym.pages.sites.translations import MOST_RULES, Rejection, Translation, Translations
from web2code_gym.pages.sites.workflows import Case, Workflow
from web2code_gym.verifier import Verifier, VerifierConfig
from web2code_gym.verifier.grounding.prototypes import Prototype, Prototypes
from web2code_gym.verifier.readings import Reader
from web2code_gym.verifier.route import Route
from web2code_gym.verifier.step_parser import read_action, read_validation

Kind = Literal["actions", "validations"]
_FORMS: dict[Kind, str] = {
    "actions": """Click the "LABEL" link
Click the "LABEL" button
Click the "LABEL" button in the "TEXT" row
Hover over the "LABEL" link
Type "TEXT" into the "LABEL" field
Select "OPTION" from the "LABEL" dropdown
Check the "LABEL" checkbox
key enter
browser:back""",
    "validations": """The page displays "TEXT"
The page does not display "TEXT"
The page displays the "TEXT" heading
The page displays the "LABEL" button
The page displays "TEXT" in the "TEXT" row
The page displays "TEXT" before "TEXT"
The "LABEL" field contains "TEXT"
The "LABEL" checkbox is checked""",
}
_REQUEST = """A program tests a website, and understands only sentences of these forms:
{forms}

The test: {case}
{page}
Say this sentence of the test in those forms, with the same meaning: {sentence}
Answer with one sentence a line and nothing else. If those forms can't say it, answer NONE."""
_MOST_LINES = 150
_SAYS_NOTHING = "It holds before the case's actions too, so it does not test them."


class _Place(NamedTuple):
    """A case that has the sentence, and the prototypes of the page before and after its actions."""

    case: Case
    before: Prototype | None
    after: Prototype | None


def translate(verifier: Verifier, task: SiteTask, endpoint: Endpoint) -> Translations:
    """The task's translations, with those that are new. Its own are kept as they are."""
    reader = Reader.of(task)
    prototypes = verifier.prototype_words(task) or Prototypes({})
    proposed: dict[tuple[Kind, str], tuple[str, ...]] = {}
    rejected: dict[str, Rejection] = {}
    for (kind, sentence), places in _unread(task, reader, prototypes).items():
        try:
            rules = ask(endpoint, [_request(kind, sentence, places[0])], partial(_read_rules, kind))
        except UnusableAnswer as error:
            rejected[sentence] = Rejection(reason=str(error).replace(f" at {endpoint.base_url}", ""))
            continue
        faults = (_fault(kind, rules, each, prototypes, bool(task.solution)) for each in places)
        if fault := next(filter(None, faults), ""):
            rejected[sentence] = Rejection(rules=rules, reason=fault)
        else:
            proposed[kind, sentence] = rules

    def translations() -> Translations:
        entry = partial(
            Translation, model=endpoint.model, checked_against="solution" if task.solution else "prototypes"
        )
        new = {
            kind: {key[1]: entry(rules=rules) for key, rules in proposed.items() if key[0] == kind}
            for kind in _FORMS
        }
        own = reader.translations
        return Translations(
            actions=own.actions | new["actions"],
            validations=own.validations | new["validations"],
            rejected=rejected,
        )

    # Without one translation, the case that needs it may leave the browser elsewhere for the next.
    while task.solution and proposed:
        trial = replace(task, translations=translations().as_bytes())
        if not (refuted := dict(_refuted(verifier, trial, set(proposed)))):
            break
        rejected |= {
            key[1]: Rejection(rules=proposed.pop(key), reason=reason) for key, reason in refuted.items()
        }
    return translations()


def _unread(task: SiteTask, reader: Reader, prototypes: Prototypes) -> dict[tuple[Kind, str], list[_Place]]:
    route, found = Route(reader, task.workflows, prototypes), dict[tuple[Kind, str], list[_Place]]()
    for workflow in task.workflows:
        expected = route.expected(workflow)
        for at, case in enumerate(workflow.content):
            for kind, sentences in zip(_FORMS, reader.unread(case), strict=True):
                for sentence in sentences:
                    found.setdefault((kind, sentence), []).append(_Place(case, *expected[at : at + 2]))
    return found


def _request(kind: Kind, sentence: str, place: _Place) -> str:
    quoted = partial(json.dumps, ensure_ascii=False)
    shown = place.before if kind == "actions" else place.after
    page = f"The texts on the page: {quoted(shown.words.text.splitlines()[:_MOST_LINES])}\n" if shown else ""
    case = quoted(place.case.model_dump(exclude={"function"}))
    return _REQUEST.format(forms=_FORMS[kind], case=case, page=page, sentence=quoted(sentence))


def _read_rules(kind: Kind, answer: str) -> tuple[str, ...]:
    """No rules, if the model says that the sentence has no translation."""
    lines = (
        re.sub(r"^(?:[-*]|\d+[.)]|Answer:) ", "", each.strip()).strip("`") for each in answer.splitlines()
    )
    rules = tuple(dict.fromkeys(filter(None, lines)))
    if [each.upper().rstrip(".") for each in rules] == ["NONE"]:
        return ()
    if not 0 < len(rules) <= MOST_RULES or max(map(len, rules)) > MAX_WORDING_CHARS:
        raise UnusableAnswer(f"It needs from 1 to {MOST_RULES} short lines.")
    for rule in rules:
        if not (
            read_validation(rule) if kind == "validations" else (step := read_action(rule)) and step.literal
        ):
            raise UnusableAnswer(f"This has none of the forms: {rule[:200]}")
    return rules


def _fault(kind: Kind, rules: tuple[str, ...], place: _Place, prototypes: Prototypes, solved: bool) -> str:
    """Why the translation can't be kept, as far as that shows without playing a solution."""
    if not rules:
        return "The model says that the rules can't say it."
    if kind == "actions":
        labels = [step.target.name for each in rules if (step := read_action(each)) and step.target]
        unknown = [
            each for each in labels if not any(one.words.says(each) for one in prototypes.all.values())
        ]
        if solved or (labels and not unknown):
            return ""
        return f'No prototype shows "{unknown[0]}".' if unknown else "Prototypes can't confirm it."
    checks = [check for each in rules for check in read_validation(each) or ()]
    if not any(each.holds and not prototypes.is_shared(each.target.name) for each in checks):
        return "A page with nothing but the site's menu would pass it."
    if solved:
        return ""
    if not place.after:
        return "No prototype shows the page, and the task has no solution."
    for check in checks:
        if check.claim not in ("text", "control") or check.target.row:
            return "Prototypes can confirm only that a text is there or absent."
        if place.after.words.says(check.target.name) != check.holds:
            verb = "lacks" if check.holds else "shows"
            return f'The prototype {place.after.name} {verb} "{check.target.name}".'
    before = place.before if place.case.actions else None
    return (
        _SAYS_NOTHING
        if before and all(before.words.says(each.target.name) == each.holds for each in checks)
        else ""
    )


def _refuted(
    verifier: Verifier, task: SiteTask, new: set[tuple[Kind, str]]
) -> Iterator[tuple[tuple[Kind, str], str]]:
    """Plays the solution, and tries each new validation before its case's actions too."""
    site, rules = task.resources.with_files(task.solution), VerifierConfig()

    def own(case: Case) -> list[tuple[Kind, str]]:
        return [(kind, each) for kind in _FORMS for each in getattr(case, kind) if (kind, each) in new]

    for result in verifier.record(site, task, rules, shots=False).cases:
        named = [key for key in own(result.case) if key[1] in result.reason]
        if result.verdict != "pass":
            yield from (
                (key, f"The solution does not pass its case. {result.reason}")
                for key in named or own(result.case)
            )

    def with_probes(workflow: Workflow) -> Workflow:
        cases: list[Case] = []
        for case in workflow.content:
            cases += [
                Case(validations=(each,))
                for kind, each in own(case)
                if kind == "validations" and case.actions
            ]
            cases.append(Case(actions=case.actions))
        return workflow.model_copy(update={"content": tuple(cases), "prototype": {}})

    probes = tuple(map(with_probes, task.workflows))
    probed = {each for workflow in probes for case in workflow.content for each in case.validations}
    if probed:
        given = Reader.of(task).translations
        needed = given.model_copy(update={"validations": {each: given.validations[each] for each in probed}})
        probing = replace(task, workflows=probes, translations=needed.as_bytes())
        for result in verifier.record(site, probing, rules, shots=False).cases:
            if result.case.validations and result.verdict == "pass":
                yield ("validations", result.case.validations[0]), _SAYS_NOTHING
