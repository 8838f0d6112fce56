"""Reads loose test sentences by their parts. It needs no page, so a task's share of read cases is fixed."""

from web2code_gym.verifier.grammar.actions import Move, read_moves
from web2code_gym.verifier.grammar.things import Claim, Term, Thing
from web2code_gym.verifier.grammar.validations import read_claims

__all__ = ["Claim", "Move", "Term", "Thing", "read_claims", "read_moves"]
