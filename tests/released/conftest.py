"""Each folder here holds what one release stored. Its files are never regenerated or edited."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.bot.threads.fixtures import github, own_home

__all__ = ["github", "own_home"]


@pytest.fixture
def released():
    return Path(__file__).with_name("0.1.0")


@pytest.fixture
def old_home(own_home, released):
    """A home with the release's database and community knowledge."""
    own_home.mkdir()
    shutil.copy(released / "community.json", own_home)
    with closing(sqlite3.connect(own_home / "cuda-triage.db")) as connection:
        connection.executescript((released / "cuda-triage.sql").read_text("utf-8"))
    return own_home
