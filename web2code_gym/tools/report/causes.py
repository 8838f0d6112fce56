"""Why answers did not apply, and what a user can do about it."""

from collections import Counter
from enum import Enum

from web2code_gym.training.runs.records import Step

# How the feedback of our environments begins when an answer holds nothing to apply.
_NOTHING_TO_APPLY = "No patch found", "The answer holds no "


class Cause(Enum):
    """Each value follows a number of answers."""

    OVERFLOW = (
        "had a prompt that did not fit the context."
        " Serve a longer context, or shrink the prompt, as with --set {smaller}."
    )
    CUT_OFF = (
        "stopped at the token limit. Raise it with --set sampling.max_tokens=N,"
        " and check that the server's context has room for that."
    )
    TOOL_CALL = "called a tool instead of answering in text. Serve the model without tools or a tool parser."
    REFUSAL = "came as a refusal. The report's episode pages give the model's reasons."
    ONLY_REASONING = "held reasoning but no text. Check that the server's reasoning parser suits the model."
    NO_PATCH = (
        "held no patch. Read some on the report's episode pages:"
        " the model may not follow the format, or the server may use the wrong chat template."
    )
    BAD_PATCH = "held a patch that could not be applied. The report's episode pages give each reason."


def cause_of(step: Step) -> Cause:
    """For a step that did not apply."""
    if step.finish != "stop":
        return Cause.OVERFLOW if step.finish == "overflow" else Cause.CUT_OFF
    if step.answer.strip() and not step.feedback.startswith(_NOTHING_TO_APPLY):
        return Cause.BAD_PATCH
    if step.refusal or step.tool_calls:
        return Cause.REFUSAL if step.refusal else Cause.TOOL_CALL
    return Cause.ONLY_REASONING if step.reasoning and not step.answer.strip() else Cause.NO_PATCH


def warnings_for(causes: Counter[Cause], answers: int, smaller: str) -> list[str]:
    """The commonest cause if most answers did not apply, and any overflow."""
    found, named = [], None
    if 2 * causes.total() > answers:
        [(named, count)] = causes.most_common(1)
        found.append(f"{causes.total()} of {answers} answers did not apply. Of these, {count} {named.value}")
    if named != Cause.OVERFLOW and (count := causes[Cause.OVERFLOW]):
        found.append(f"{count} of {answers} answers {Cause.OVERFLOW.value}")
    return [each.format(smaller=smaller) for each in found]
