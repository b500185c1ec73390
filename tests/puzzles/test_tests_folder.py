import pytest

from batch2048.errors import UserError
from batch2048.results.tests_folder import check_tests_folder, write_tests

TESTS = [("a", [[2, 2], [0, 4]], 8), ("b", [[4]], 4)]


def contents(folder):
    return {file.name: file.read_text() for file in folder.iterdir()}


def test_pairs_are_written_once(tmp_path):
    folder = tmp_path / "new" / "tests"
    check_tests_folder(folder)
    assert not folder.parent.exists()
    assert write_tests(folder, TESTS, 7) == 2
    with pytest.raises(UserError, match=r"already holds tests, such as a\.in"):
        write_tests(folder, [("c", [[2]], 2)], 7)
    assert contents(folder) == {
        "depth.txt": "7\n",
        "a.in": "2\n2 2\n0 4\n",
        "a.out": "8\n",
        "b.in": "1\n4\n",
        "b.out": "4\n",
    }


def test_half_a_set_is_removed(tmp_path):
    def interrupted():
        yield from TESTS
        raise KeyboardInterrupt

    (tmp_path / "README").write_text("kept")
    with pytest.raises(KeyboardInterrupt):
        write_tests(tmp_path, interrupted(), 7)
    assert contents(tmp_path) == {"README": "kept"}


def test_a_file_in_the_way(tmp_path):
    (tmp_path / "file").touch()
    for folder in (tmp_path / "file", tmp_path / "file" / "tests"):
        with pytest.raises(UserError, match="can't write tests there"):
            write_tests(folder, TESTS, 7)
