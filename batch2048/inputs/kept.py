"""The input's columns that go into the results: which they are, and their names and types there."""

from collections.abc import Collection, Iterable, Mapping, Sequence

import pyarrow as pa

from batch2048.board.values.notation import plain_name
from batch2048.errors import UserError, excerpt
from batch2048.inputs.arrow import portable
from batch2048.inputs.layout.reading import Reading
from batch2048.inputs.layout.refusal import Refusal
from batch2048.inputs.sheet import Sheet
from batch2048.options import spelled
from batch2048.ownership import is_command
from batch2048.results.columns import TEXT, WITH_ANY_MOVES, WITH_TARGET, is_result_column


def without_a_role(sheet: Sheet, reading: Reading) -> list[str]:
    """Of a result file there are none, since it keeps its kept columns anyway."""
    if sheet.layout.result_version:
        return []
    of_the_board = set(sheet.layout.board)
    names = [name for index, name in enumerate(sheet.names) if name.strip() and index not in of_the_board]
    return [name for name in dict.fromkeys(names) if plain_name(name) not in reading.with_a_role]


def common_columns(columns: Mapping[str, Sequence[str]], named: Collection[str]) -> list[str]:
    """Takes those of each input. Refuses one that only some inputs have, unless it is `named`."""
    first_origin = next(iter(columns), "")
    first = columns.get(first_origin, [])
    exempt = set(map(plain_name, named))
    expected = {plain_name(name): name for name in first}
    for origin, names in columns.items():
        found = {plain_name(name): name for name in names}
        if odd := sorted((found.keys() ^ expected.keys()) - exempt):
            odd_names = [(found | expected)[name] for name in odd]
            having, lacking = (origin, first_origin) if odd[0] in found else (first_origin, origin)
            raise UserError(
                f"{spelled('keep_all', True)}: {having} has a column {excerpt(odd_names[0])}, and {lacking} has none; "
                f"to keep it with empty cells there, add {spelled_keep([*named, *odd_names])}"
            )
    return list(first)


def refuse_later_keys(sheet: Sheet, reading: Reading, kept: Collection[str]) -> None:
    """The results' columns are fixed before the first row, but records that name their own may bring more."""
    if not sheet.keys:
        return
    known = set(map(plain_name, kept))
    if later := [name for name in without_a_role(sheet, reading) if plain_name(name) not in known]:
        row = next(row for row, keys in enumerate(sheet.keys) if later[0] in keys)
        raise Refusal(
            f"{spelled('keep_all', True)}: the key {excerpt(later[0])} comes after the columns were fixed; "
            f"add {spelled_keep([*(reading.keep or ()), *later])}",
            int(sheet.block.places[row]),
        )


def names_in_results(names: Iterable[str], extras: Sequence[str]) -> dict[str, str]:
    """Each with its name in the input. One that would be read back as a result column gets `input_` before it."""
    given = list(dict.fromkeys(names))
    taken = list(extras)
    for group in WITH_ANY_MOVES, WITH_TARGET:
        if set(group) <= set(given):
            taken += group
    kept: dict[str, str] = {}
    for name in given:
        column = name
        while is_result_column(column, taken) or column in kept:
            column = "input_" + column
        kept[column] = name
    return kept


def common_type(kinds: Sequence[pa.DataType]) -> pa.DataType:
    """One that holds a column of each of these types, or else text."""
    if len(kinds) <= 1:
        return kinds[0] if kinds else TEXT
    schemas = [pa.schema([("", portable(kind, True))]) for kind in dict.fromkeys(kinds)]
    try:
        return pa.unify_schemas(schemas, promote_options="permissive").types[0]
    except pa.ArrowException:
        return TEXT


def spelled_keep(names: Sequence[str]) -> str:
    shown = list(dict.fromkeys(names))[:20]
    if is_command.get():
        return " ".join(spelled("keep", name) for name in shown)
    return spelled("keep", shown)
