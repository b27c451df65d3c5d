"""The cache stays within its size, and keeps what is in use."""

import os
import subprocess
import sys
import time

import pytest

from cuconform.cache.entries import place_of
from cuconform.runner.fuzz import Fuzzer
from cuconform.runner.selection import Selection
from cuconform.runner.session import Session

# Asks for each named entry. Two fit the cache, and three do not. `a+b` is a, made with b's help.
ASK = """
import sys
from cuconform.cache import entries as cache
from cuconform.cache import pruning
pruning.MOST_BYTES = 2500
def ask(names):
    name, _, needed = names.partition("+")
    def make(folder):
        print("built", name, flush=True)
        (folder / "data").write_bytes(bytes(1000))
        needed and ask(needed)
    cache.cached(name, "", make, compiled=False)
for names in sys.argv[1:]:
    ask(names)
print("done", flush=True)
sys.stdin.read()
"""


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("CUCONFORM_CACHE", str(tmp_path))
    return tmp_path


def ask(*names):
    """In a process of its own. Gives those that it had to build."""
    said = subprocess.check_output([sys.executable, "-c", ASK, *names], stdin=subprocess.DEVNULL, text=True)
    return [line.split()[1] for line in said.splitlines()[:-1]]


def age(root, *names):
    """Everything was last used days ago; these were used in this order, before the rest."""
    for path in root.iterdir():
        name = path.name.rpartition("-")[0]
        days = 2 + (len(names) - names.index(name) if name in names else 0)
        os.utime(path, (time.time() - days * 86400,) * 2)


def entries(root):
    return {path.name.rpartition("-")[0] for path in root.glob("*-*") if path.name != "in-use"}


def test_what_was_used_longest_ago_goes_first(root):
    ask("toolkit-12.6", "a", "b", "c", "d")
    (root / "users-0123456789abcdef").mkdir()
    age(root, "toolkit-12.6", "a", "b", "c")
    assert ask("a") == []
    assert ask("e") == ["e"]
    assert entries(root) == {"toolkit-12.6", "users", "a", "d", "e"}


def test_what_was_used_in_the_last_hour_stays(root):
    ask("a", "b", "c", "d")
    (root / "pruned").unlink()
    ask("e")
    assert entries(root) == set("abcde")


def test_an_entry_stays_while_any_process_uses_it(root):
    ask("a", "b", "c", "d", "e")
    command = [sys.executable, "-c", ASK, "a"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as other:
        assert other.stdout.readline() == "done\n"
        age(root, "a", "b", "c")
        ask("f")
    assert entries(root) == set("adef")


def test_an_entry_is_built_again_once_one_that_it_needs_has_gone(root):
    ask("a+b", "c")
    age(root, "b")
    ask("d")
    assert not place_of("b", "", compiled=False).exists()
    assert ask("a+b") == ["a", "b"]


def test_fuzz_keeps_none_of_its_programs_in_the_cache(tmp_path, monkeypatch):
    def asked_for(seed):
        log = tmp_path / f"asked-{seed}"  # a worker writes it

        def noted(*key):
            with log.open("a") as file:
                print(place_of(*key), file=file)
            return place_of(*key)

        monkeypatch.setattr("cuconform.cache.entries.place_of", noted)
        fuzzer = Fuzzer(Session(Selection(drivers=["580"], suites=["fuzz"])), tmp_path / str(seed))
        assert not list(fuzzer.failures(seed, 1, 0, 1, lambda: None)) and fuzzer.played >= 2
        return set(log.read_text().splitlines())

    assert asked_for(100) >= asked_for(101)
