"""JSON's values stay text, and must be what a decoder of whole records finds."""

import json
from itertools import starmap

from hypothesis import example, given
from hypothesis import strategies as st

from batch2048.inputs.layout.reading import Reading
from batch2048.inputs.sheet import sheet_of
from batch2048.inputs.sources import sources_of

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
