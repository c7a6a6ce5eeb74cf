import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from bayes_petro.errors import InputError
from bayes_petro.io.writers.ledger import LEDGER
from bayes_petro.io.writers.outputs import Outputs

A, B = ("A", ["mark of A"]), ("B", ["mark of B"])


def save(folder, files, command="compare", **options):
    names = [name for name in files if "/" not in name]
    with Outputs(command, folder, names, **options).writing() as scratch:
        for name, text in files.items():
            (scratch / name).parent.mkdir(exist_ok=True)
            (scratch / name).write_text(text)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != LEDGER)
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


@pytest.mark.parametrize(
    ("meanwhile", "words"),
    [
        (lambda folder: (folder / "t.csv").write_text("edited"), "was changed after `compare` wrote it"),
        (lambda folder: (folder / "figures/f.png").write_text("edited"), "f.png was changed"),
        (lambda folder: (folder / LEDGER).unlink(), "not on record"),
        (lambda folder: (folder / LEDGER).write_text('{"files": [1]}'), "not on record"),
        (lambda folder: save(folder, {"t.csv": "z"}, "zones", force=True), "written by `zones`"),
        (lambda folder: save(folder, {"t.csv": "ab"}, wells=[A, B]), r"holds another well \(B\)"),
    ],
)
def test_a_file_that_would_be_lost_is_refused_before_the_work_unless_forced(tmp_path, meanwhile, words):
    save(tmp_path, {"t.csv": "1", "figures/f.png": "1"}, wells=[A])
    meanwhile(tmp_path)
    with pytest.raises(InputError, match=f"{words}.*--force"):
        Outputs("compare", tmp_path, ["t.csv"], wells=[A])
    for text, force in ("2", True), ("3", False):
        save(tmp_path, {"t.csv": text, "figures/f.png": text}, wells=[A], force=force)
        assert contents(tmp_path) == {"t.csv": text, "figures/f.png": text}


def test_the_record_goes_with_a_copied_folder_but_not_with_a_copied_file(tmp_path):
    save(tmp_path / "a", {"t.csv": "1"})
    shutil.copytree(tmp_path / "a", tmp_path / "b", copy_function=shutil.copyfile)
    shutil.copy(tmp_path / "b/t.csv", tmp_path / "b/kept.csv")
    save(tmp_path / "b", {"t.csv": "2"})
    with pytest.raises(InputError, match="not on record"):
        save(tmp_path / "b", {"kept.csv": "2"})
    assert contents(tmp_path / "b") == {"t.csv": "2", "kept.csv": "1"}


def test_an_input_is_never_replaced_under_any_name(tmp_path):
    save(tmp_path, {"t.csv": "1"})
    os.link(tmp_path / "t.csv", tmp_path / "other.csv")
    with pytest.raises(InputError, match="is an input"):
        save(tmp_path, {"t.csv": "1"}, inputs=[tmp_path / "other.csv"], force=True)


def test_an_empty_file_and_one_with_the_same_bytes_hold_nothing_to_lose(tmp_path):
    (tmp_path / "figures").mkdir()
    (tmp_path / "figures/f.png").write_text("1")
    (tmp_path / "t.csv").touch()
    save(tmp_path, {"t.csv": "1", "figures/f.png": "1"})
    assert contents(tmp_path) == {"t.csv": "1", "figures/f.png": "1"}


def test_a_figure_in_the_way_leaves_every_file_as_it_was(tmp_path):
    save(tmp_path, {"t.csv": "1", "figures/f.png": "1"})
    (tmp_path / "figures/mine.png").write_text("mine")
    with pytest.raises(InputError, match=r"mine\.png exists"):
        save(tmp_path, {"t.csv": "2", "figures/mine.png": "2"})
    assert contents(tmp_path) == {"t.csv": "1", "figures/f.png": "1", "figures/mine.png": "mine"}


def test_a_rerun_removes_its_own_stale_figures_and_no_other_file(tmp_path):
    save(tmp_path, {"d.html": "1", "figures/other.png": "1"}, "diagnose")
    save(tmp_path, {"r.html": "1", "figures/stale.png": "1", "figures/edited.png": "1"})
    (tmp_path / "figures/edited.png").write_text("edited")
    save(tmp_path, {"r.html": "2"}, force=True)
    assert set(contents(tmp_path)) == {"d.html", "r.html", "figures/other.png", "figures/edited.png"}


def test_runs_side_by_side_keep_each_others_records_and_wells(tmp_path):
    def run(number):
        save(tmp_path, {f"{number}.las": "1"}, wells=[A])

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(run, range(12)))
    save(tmp_path, {f"{number}.las": "2" for number in range(12)}, wells=[A])

    slow = Outputs("compare", tmp_path, ["t.las"], wells=[A])
    with pytest.raises(InputError, match="another well"), slow.writing() as scratch:
        (scratch / "t.las").write_text("A")
        save(tmp_path, {"t.las": "B"}, wells=[B])
        assert (scratch / "t.las").exists()
    assert (tmp_path / "t.las").read_text() == "B"


KILLED = """
import itertools, os, sys
from bayes_petro.io.writers.outputs import Outputs
renames = itertools.count()
sys.addaudithook(lambda event, _: event == "os.rename" and next(renames) == int(sys.argv[2]) and os._exit(9))
names = ["report.html", "scores.csv", "zones.csv"]
with Outputs("compare", sys.argv[1], names).writing() as scratch:
    for name in names:
        (scratch / name).write_text("new")
"""


@pytest.mark.parametrize("rename", range(4))
def test_a_killed_run_leaves_no_page_beside_other_tables_and_can_be_repeated(tmp_path, rename):
    names = ["report.html", "scores.csv", "zones.csv"]
    save(tmp_path, dict.fromkeys(names, "old"))
    assert subprocess.run([sys.executable, "-c", KILLED, tmp_path, str(rename)]).returncode == 9
    left = contents(tmp_path)
    assert "report.html" not in left or {left[name] for name in names} == {"old"}
    save(tmp_path, dict.fromkeys(names, "again"))
    assert contents(tmp_path) == dict.fromkeys(names, "again")


def test_a_place_that_cannot_be_written_is_refused_at_once(tmp_path, monkeypatch):
    (tmp_path / "t.csv").mkdir()
    with pytest.raises(InputError, match="is a folder"):
        Outputs("zones", tmp_path, ["t.csv"], force=True)

    def refuse(**_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr("tempfile.TemporaryFile", refuse)  # root may write anywhere
    with pytest.raises(InputError, match=r"Cannot write in .*: Permission denied"):
        Outputs("zones", Path(tmp_path, "new"), ["t.csv"])
