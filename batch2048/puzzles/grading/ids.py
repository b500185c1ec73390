"""From an answer's id to its board's row."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from batch2048.board.boards import Array
from batch2048.errors import UserError, excerpt
from batch2048.options import spelled

NO_ROW = -1

_AT_ONCE = 2**16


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
