import json
import os

import pytest

from pinnbeds.errors import InputError
from pinnbeds.io import outputs
from pinnbeds.io.outputs import is_intact, replacing, replacing_file, settle


def write(folder, files, **options):
    with replacing(folder, "group", **options) as stage:
        for name, text in files.items():
            stage.path(name).write_text(text)


def visible(folder):
    return {path.name: path.read_text() for path in folder.glob("[!.]*")}


def test_replaces_its_own_files_and_leaves_the_rest(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    write(tmp_path, {"a": "1", "b": "1"})
    write(tmp_path, {"a": "2", "c": "2"})
    assert visible(tmp_path) == {"notes.txt": "mine", "a": "2", "c": "2"}
    assert {path.name for path in tmp_path.glob(".*")} == {".pinnbeds-group.json", ".pinnbeds-lock"}


def test_keep_adds_to_the_group(tmp_path):
    write(tmp_path, {"a": "1"})
    write(tmp_path, {"b": "1"}, keep=True)
    assert visible(tmp_path) == {"a": "1", "b": "1"}
    write(tmp_path, {"c": "2"})
    assert visible(tmp_path) == {"c": "2"}


def test_refuses_a_file_of_the_user_and_changes_nothing(tmp_path):
    write(tmp_path, {"a": "1"})
    (tmp_path / "b").write_text("mine")
    with pytest.raises(InputError, match="b: is not an earlier output"):
        write(tmp_path, {"a": "2", "b": "2"})
    assert visible(tmp_path) == {"a": "1", "b": "mine"}
    write(tmp_path, {"a": "2", "b": "2"}, force=True)
    assert visible(tmp_path) == {"a": "2", "b": "2"}


def test_a_name_that_does_not_matter_steps_aside(tmp_path):
    (tmp_path / "Map.png").write_text("mine")
    for text in "12":
        with replacing(tmp_path, "group") as stage:
            stage.free_path("map.png").write_text(text)
    assert visible(tmp_path) == {"Map.png": "mine", "map-2.png": "2"}


def test_an_edited_output_is_kept(tmp_path):
    write(tmp_path, {"a.csv": "1"})
    (tmp_path / "a.csv").write_text("my additions")
    assert not is_intact(tmp_path, "group")
    with pytest.warns(UserWarning, match="a-edited.csv"):
        write(tmp_path, {"a.csv": "2"})
    assert visible(tmp_path) == {"a.csv": "2", "a-edited.csv": "my additions"}
    assert is_intact(tmp_path, "group")


def test_a_record_cannot_claim_files_elsewhere(tmp_path):
    (tmp_path / "thesis").write_text("mine")
    (folder := tmp_path / "out").mkdir()
    claim = {"../thesis": outputs.file_hash(tmp_path / "thesis")}
    (folder / ".pinnbeds-group.json").write_text(json.dumps(claim))
    write(folder, {"a": "1"})
    assert (tmp_path / "thesis").read_text() == "mine"


def test_an_interruption_while_writing_leaves_the_old_file(tmp_path):
    with replacing_file(tmp_path / "a") as staged:
        staged.write_text("1")
    with pytest.raises(KeyboardInterrupt), replacing_file(tmp_path / "a") as staged:
        staged.write_text("half")
        raise KeyboardInterrupt
    assert visible(tmp_path) == {"a": "1"}
    assert not list(tmp_path.glob(".pinnbeds-stage*"))


@pytest.mark.parametrize("moves", range(3))
@pytest.mark.parametrize("killed", [False, True])
def test_an_interruption_between_moves_ends_with_all_the_new_files(tmp_path, monkeypatch, moves, killed):
    write(tmp_path, {"a": "1", "b": "1", "stale": "1"})
    calls, move = [], os.replace

    def interrupted(source, target):
        calls.append(source)
        if len(calls) == moves + 1 or (killed and len(calls) > moves):
            raise KeyboardInterrupt
        move(source, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(os, "replace", interrupted)
        write(tmp_path, {"a": "2", "b": "2"})
    if killed:
        settle(tmp_path, "group")
    assert visible(tmp_path) == {"a": "2", "b": "2"}
    assert is_intact(tmp_path, "group")


def test_a_file_in_place_of_the_folder_is_refused(tmp_path):
    (tmp_path / "out").write_text("mine")
    with pytest.raises(InputError, match="is a file"):
        write(tmp_path / "out" / "deeper", {"a": "1"})
