import os

import pytest

from batch2048.compiling import cache

_private_place = cache._private_place


@pytest.fixture(autouse=True)
def builds(tmp_path, tmp_path_factory, monkeypatch):
    """Each test starts in an empty folder, and with an empty cache of users' builds, which this is."""
    monkeypatch.chdir(tmp_path)
    place = tmp_path_factory.mktemp("builds")
    monkeypatch.setattr(cache, "_private_place", lambda: place)
    return place


@pytest.fixture
def no_cache(builds, monkeypatch):
    """The temporary folders that stand in for it."""
    stand_ins = []
    monkeypatch.setenv(cache.CHOSEN_PLACE, os.devnull)
    monkeypatch.setattr(cache, "_private_place", _private_place)
    monkeypatch.setattr(cache, "_for_this_run", stand_ins)
    yield stand_ins
    for folder in stand_ins:
        folder.cleanup()
