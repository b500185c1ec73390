"""From an answer's id to its board's row."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.board.boards import Array
from batch2048.errors import UserError, excerpt
from batch2048.options import spelled
from batch2048.results.columns import WHOLE

NO_ROW = -1

_AT_ONCE = 2**16
_ADVICE = "each would meet a neighbour of its board, so give both files the same ids"
_NUMBERED = r"^(?P<prefix>(?s:.*[^0-9])?)(?P<number>[0-9]{1,18})$"


class Ids:
    """The boards' ids, sorted by their hashes. A dict would take eight times the memory."""

    def __init__(self, ids: pa.Array) -> None:
        """Raises UserError unless they all differ."""
        self._ids = ids
        hashes = np.concatenate([_hashes(ids[start : start + _AT_ONCE]) for start in range(0, len(ids), _AT_ONCE)])
        self._rows = np.argsort(hashes)
        self._hashes = hashes[self._rows]
        shares_hash = np.flatnonzero(self._hashes[1:] == self._hashes[:-1])
        suspects = np.unique(self._rows[np.append(shares_hash, shares_hash + 1)])
        seen = set()
        for name in ids.take(suspects):
            if name in seen:
                advice = f"give each its own, or name another column with {spelled('columns', {'id': 'NAME'})}"
                raise UserError(f"several boards have the id {excerpt(name.as_py())}; {advice}")
            seen.add(name)

    def rows_of(self, ids: pa.Array) -> Array:
        """NO_ROW where no board has the id, not even once it is `tidied`."""
        rows = self._exact_rows(ids)
        unknown = np.flatnonzero(rows == NO_ROW)
        if len(unknown):
            rows[unknown] = self._exact_rows(tidied(ids.take(unknown)))
        return rows

    def _exact_rows(self, ids: pa.Array) -> Array:
        hashes = _hashes(ids)
        rows = np.full(len(ids), NO_ROW)
        sought = np.argsort(hashes)  # a search in order stays in the cache
        places = np.searchsorted(self._hashes, hashes[sought])
        while len(sought):  # once more only where two ids share a hash
            has_hash = (places < len(self._hashes)) & (self._hashes.take(places, mode="clip") == hashes[sought])
            sought = sought[has_hash]
            places = places[has_hash]
            is_it = np.asarray(pc.equal(self._ids.take(self._rows[places]), ids.take(sought)).fill_null(False))
            rows[sought[is_it]] = self._rows[places[is_it]]
            sought = sought[~is_it]
            places = places[~is_it] + 1
        return rows


def tidied(ids: pa.Array) -> pa.Array:
    """An id may have gained spaces, or become a float in a column with a gap."""
    return pc.replace_substring_regex(pc.utf8_trim_whitespace(ids), r"^([0-9]+)\.0$", r"\1")


def _hashes(ids: pa.Array) -> Array:
    return np.fromiter(map(hash, ids.to_numpy(zero_copy_only=False)), np.int64, len(ids))


class Numbering:
    """If one file counts from 0 and the other from 1, all answers but one meet a neighbour of their board."""

    def __init__(self, ids: pa.Array, are_positions: bool) -> None:
        """`are_positions` says that the boards have no ids of their own."""
        self._ids = ids
        self._are_positions = are_positions
        first = re.match(_NUMBERED, ids[0].as_py())
        self._prefix = first["prefix"] if first else ""
        self._unknown: set[int] = set()  # of the answers that met no board: each block's least and greatest numbers

    def note(self, unknown_ids: pa.Array) -> None:
        numbers = self._numbers(tidied(unknown_ids)).drop_null()
        if len(numbers):
            self._unknown.update(pc.min_max(numbers).as_py().values())

    def check(self, is_answered: Array) -> None:
        """Raises UserError if the answers are shifted. One stray answer beside a full set is not."""
        if not self._unknown:
            return
        numbered = self._numbers(self._ids)
        if numbered.null_count:
            return
        numbers = numbered.to_numpy()
        first = numbers.min()
        last = numbers.max()
        # Answers to a whole set that counts from 0 are not shifted against boards that were picked from it.
        are_picked = last - first + 1 > len(numbers)
        ends_alike = is_answered[numbers.argmax()] and (are_picked or max(self._unknown) < last)
        if first == 1 and 0 in self._unknown and (self._are_positions or not ends_alike):
            boards = "these boards have no ids and count from 1" if self._are_positions else "the boards count from 1"
            raise UserError(f"{boards}, and the answers count from 0; {_ADVICE}")
        is_one_past = last + 1 in self._unknown
        if first == 0 and is_one_past and not is_answered[numbers.argmin()]:
            raise UserError(f"the boards count from 0, and the answers count from 1; {_ADVICE}")

    def _numbers(self, ids: pa.Array) -> pa.Array:
        """Null for an id that is not the boards' prefix and a number."""
        prefixes, numbers = pc.extract_regex(ids, _NUMBERED).flatten()
        return pc.if_else(pc.equal(prefixes, self._prefix), numbers, None).cast(WHOLE)
