"""Settles which of an answer's changes count. Whatever does not is named in a note, or refuses the answer."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from web2code_gym.errors import PatchError
from web2code_gym.workspace.changes import Block, Change, Snippet, WholeFile
from web2code_gym.workspace.documents import are_one_page, is_document, keeps_most
from web2code_gym.workspace.feedback import opening, repeat_note
from web2code_gym.workspace.files import ENTRY
from web2code_gym.workspace.lines import squeezed
from web2code_gym.workspace.loading import PAGES, references
from web2code_gym.workspace.mentions import is_written_in

NAME_IT = "Put each file's path alone on the line above it."
_NEARLY_ALL = 0.8


def choose(
    found: Sequence[Change | Snippet], files: Mapping[str, bytes], one_page: bool
) -> tuple[list[Change], list[str]]:
    """The changes to make, in order, and notes on the rest."""
    notes: list[str] = []
    placed = [_placed(each, files, one_page) for each in _with_linked_files(found, files)]
    notes += [unused_note(each) for each in placed if isinstance(each, Snippet)]
    changes = _without_repeats([each for each in placed if not isinstance(each, Snippet)], notes)
    by_path = defaultdict(list)
    for change in changes:
        by_path[change.path].append(change)
    kept = {
        path: _listing_that_counts(group, files.get(path, b"").decode(errors="replace"), one_page, notes)
        for path, group in by_path.items()
        if any(isinstance(each, WholeFile) for each in group)
    }
    return [each for each in changes if not isinstance(each, WholeFile) or each is kept[each.path]], notes


def unused_note(snippet: Snippet) -> str:
    return f"The code that begins {opening(snippet.text)} was not used: it names no file and no place."


def _with_linked_files(
    found: Sequence[Change | Snippet], files: Mapping[str, bytes]
) -> list[Change | Snippet]:
    """A lone stylesheet or script without a name is the lone one that the answer's pages load and lack."""
    result = list(found)
    listings = [each for each in found if isinstance(each, WholeFile)]
    linked = set().union(
        *(references(each.path, each.text) for each in listings if each.path.endswith(PAGES))
    )
    missing = linked - files.keys() - {each.path for each in found if not isinstance(each, Snippet)}
    for language in "css", "js":
        paths = [path for path in missing if is_written_in(path, language)]
        snippets = [
            (at, each.text)
            for at, each in enumerate(found)
            if isinstance(each, Snippet) and is_written_in(language, each.language)
        ]
        if len(paths) == len(snippets) == 1:
            result[snippets[0][0]] = WholeFile(paths[0], snippets[0][1])
    return result


def _placed(change: Change | Snippet, files: Mapping[str, bytes], one_page: bool) -> Change | Snippet:
    """Settles the path of a listing that prose only mentions."""
    if not isinstance(change, WholeFile) or change.named or not change.mentioned:
        return change
    whole_page = is_document(change.text)
    if one_page and whole_page and not any(path in files and path != ENTRY for path in change.mentioned):
        return change._replace(path=ENTRY)
    if len(change.mentioned) == 1:
        return change
    if whole_page:
        raise PatchError(f"A document could be {' or '.join(change.mentioned[:5])}. {NAME_IT}")
    return Snippet(change.text)


def _without_repeats(changes: list[Change], notes: list[str]) -> list[Change]:
    """Models restate their blocks as a final answer. Hunks that claim different lines are no repeats."""
    kept: list[Change] = []
    lines: dict[tuple[object, ...], set[int | None]] = defaultdict(set)
    for change in changes:
        if isinstance(change, Block) and not change.verbatim and change.search != change.replace:
            old, new = "\n".join(change.search), "\n".join(change.replace)
            place = tuple(path for path in change.mentioned if path.endswith(PAGES)) or (change.path,)
            place += change.anchors
            seen = lines[place, old, new]
            if seen and (change.line is None or seen & {None, change.line}):
                notes.append(repeat_note(opening(old or new)))
                continue
            # A block that was undone may be made again.
            lines.pop((place, new, old), None)
            lines[place, old, new].add(change.line)
        kept.append(change)
    return kept


def _listing_that_counts(
    changes: list[Change], old: str, one_page: bool, notes: list[str]
) -> WholeFile | None:
    """Of the changes to one file, which is `old` so far."""
    listings = [each for each in changes if isinstance(each, WholeFile)]
    # A listing of the file as it is only quotes it.
    bare = squeezed(old)
    versions = [each for each in listings if squeezed(each.text) != bare] or listings[-1:]
    chosen = None
    for listing in versions:
        base = chosen.text if chosen else old
        if is_document(listing.text):
            if chosen and not one_page:
                _check_same_page(chosen, listing)
            chosen = listing
        elif listing.may_be_part and base and not is_document(base):
            chosen = listing if keeps_most(base, listing.text, _NEARLY_ALL) else chosen
        elif listing.named or not base or (not is_document(base) and keeps_most(base, listing.text)):
            chosen = listing

    blocks = [each for each in changes if isinstance(each, Block)]
    beside_blocks = bool(old and blocks) and not (chosen and _is_edited_further(chosen, changes, bare))
    if beside_blocks:
        chosen = None
    is_nameless = chosen and not (one_page or chosen.named or chosen.mentioned)
    if chosen and is_nameless and old and not are_one_page(old, chosen.text):
        notes.append(f"A document without a name replaced {ENTRY}, which was another page. {NAME_IT}")
    for listing in listings:
        if chosen and listing.text == chosen.text:
            continue
        if beside_blocks:
            reason = "the answer has blocks for that file too"
        elif chosen:
            reason = "the answer has another version of that file"
        else:
            reason = "it looks like a part of the file. Send a block, or the whole file under its path alone"
        notes.append(
            f"The code for {listing.path} that begins {opening(listing.text)} was not used: {reason}."
        )
    return chosen


def _check_same_page(first: WholeFile, second: WholeFile) -> None:
    both_whole = first.closed and second.closed and is_document(first.text)
    if both_whole and not (first.named and second.named) and not are_one_page(first.text, second.text):
        raise PatchError(f"Two different documents would both be written to {first.path}. {NAME_IT}")


def _is_edited_further(listing: WholeFile, changes: list[Change], bare_old: str) -> bool:
    """Whether the blocks follow the listing, and the first quotes what only the listing holds."""
    at, block = next((at, each) for at, each in enumerate(changes) if isinstance(each, Block))
    quote = squeezed("".join(block.search))
    follows = any(each is listing for each in changes[:at])
    return follows and quote not in bare_old and quote in squeezed(listing.text)
