"""Why a source can't be read on. Readers need not know its name for that: the source adds it."""

from dataclasses import dataclass


@dataclass
class Refusal(Exception):
    cause: str
    line: int = 0
