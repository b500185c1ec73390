"""JSON's values stay text, and must be what a decoder of whole records finds."""

import json
from itertools import starmap

import pyarrow as pa
from hypothesis import example, given
from hypothesis import strategies as st

from batch2048 import solve_many
from batch2048.inputs import json_values
from batch2048.inputs.block import Layout
from batch2048.inputs.layout.reading import Reading
from batch2048.inputs.sheet import sheet_of
from batch2048.inputs.sources import sources_of
from tests.support import write_jsonl

TEXTS = st.text('ab1 "\\:,{}[]\n\t보😀', max_size=4)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=5,
)
MEMBERS = st.lists(st.tuples(st.sampled_from(["a", "b", "c1", "c2", '":', ""]), VALUES), max_size=4)
FIRST = '{"board": "2"}\n' * 2


def sheet_with(path, lines):
    path.write_text(FIRST + "".join(f"{line}\n" for line in lines), "utf-8")
    [block] = sources_of(path)[0].blocks(Reading("jsonl"))
    return sheet_of(block)


@given(st.lists(MEMBERS, max_size=5), st.booleans(), st.sampled_from(["", " ", " \t"]))
def test_values_come_as_typed_and_of_two_equal_keys_the_last_counts(tmp_path, records, escapes, space):
    def typed(value):
        return json.dumps(value, ensure_ascii=escapes)

    def member(key, value):
        return f"{space}{typed(key)}{space}:{space}{typed(value)}{space}"

    sheet = sheet_with(tmp_path / "in.jsonl", ("{" + ",".join(starmap(member, pairs)) + "}" for pairs in records))
    assert sheet.faults == {}
    assert set(sheet.names) == {"board"} | {key for pairs in records for key, _ in pairs}
    for index, name in enumerate(sheet.names[1:], 1):
        values = [dict(pairs).get(name) for pairs in records]
        wanted = [value if isinstance(value, str | None) else typed(value) for value in values]
        found = sheet.column(index).to_pylist()[2:]
        assert found == wanted


@given(st.integers(1, 60), st.integers(0, 3), st.text('"\\:,{}[] 1xe-\t', max_size=2))
@example(7, 1, "\\")
@example(26, 0, "0")
def test_a_damaged_record_is_a_fault_just_if_it_is_no_json(tmp_path, at, lost, added):
    sound = '{"id": "a\\"7", "board": [[2, 16], [8, 4]], "x": {"y": -1.5e3}}'
    line = sound[:at] + added + sound[at + lost :]
    sheet = sheet_with(tmp_path / "in.jsonl", [line, sound])
    try:
        json.loads(line)
        assert sheet.faults == {}
    except ValueError:
        assert list(sheet.faults) == [2]
    assert sheet.named("id")[-1].as_py() == 'a"7'


@given(
    st.lists(st.lists(VALUES, max_size=2) | st.dictionaries(st.sampled_from("ab"), VALUES), min_size=1, max_size=9),
    st.sampled_from([None, 0, 2]),
    st.sampled_from([20, 200, 2000]),
)
def test_runs_of_an_arrays_elements_are_those_found_one_by_one(monkeypatch, elements, indent, run):
    def found(run):
        monkeypatch.setattr(json_values, "_RUN", run)
        blocks = json_values.json_values(iter([json.dumps(elements * 3, indent=indent, ensure_ascii=False)]), Layout())
        return [record for block in blocks for record in block.records()]

    assert found(run) == found(0)
    assert [json.loads(record.text) for record in found(run)] == elements * 3


def test_records_at_a_path_with_every_item(cli):
    turns = [[{"board": "2"}, {"board": "4"}], [], None, [{"board": "8"}, {"board": "x"}]]
    games = [{"turns": some, "first": some[0]} if some else {"turns": some} for some in turns]
    lines = "".join(json.dumps(game) + "\n" for game in games)
    for text, path in (json.dumps({"games": games}, indent=1), "games.*.turns"), (json.dumps(games), "*.turns"):
        assert f"--records '{path}'" in cli("solve", "-", stdin=text).err
        rows = cli("solve", "-", "--records", path, stdin=text).rows
        assert [row["max_tile"] for row in rows] == ["2", "4", "", "8", ""]
        line = text.count("\n", 0, text.index('"x"')) or 1
        assert rows[-1]["error"].startswith(f"standard input, line {line}: ")
    rows = cli("solve", "-", "--records", "*.first", stdin=json.dumps(games)).rows
    assert [row["max_tile"] for row in rows] == ["2", "", "", "8"]

    rows = cli("solve", "-", "--records", "turns", stdin=lines + "{\n").rows
    assert [row["max_tile"] for row in rows] == ["2", "4", "", "8", "", ""]
    assert rows[2]["error"] == "standard input, line 3: there is no list at 'turns'"
    assert "there is no list at 'turn'; use --records turns" in cli("solve", "-", "--records", "turn", stdin=lines).err


def test_a_negative_number_in_a_path_counts_from_the_end(tmp_path):
    records = [{"steps": [{"cells": "2"}, {"cells": "4"}]}, {"steps": []}, {"steps": [{"cells": "8"}]}]
    for boards in records, pa.Table.from_pylist(records), write_jsonl(tmp_path / "in.jsonl", records):
        for index, tiles in (-1, [4, 0, 8]), (-2, [2, 0, 0]), (1, [4, 0, 0]):
            assert list(solve_many(boards, columns={"board": f"steps.{index}.cells"})["max_tile"].fillna(0)) == tiles
