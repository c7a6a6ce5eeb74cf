"""Every command keeps to the rule of io/writers/outputs.py."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import bayes_petro as bp
from bayes_petro.io.writers.ledger import LEDGER

QUICK = ["--kernel", "exp", "--starts", "1", "--jobs", "1", "--target", "porosity"]


@pytest.fixture
def commands(model, logs, tops, las, plug_table, tmp_path):
    table, well, out = tmp_path / "plugs.csv", las(tmp_path / "w.las", logs, "Ash"), tmp_path / "out"
    plug_table.to_csv(table, index=False)
    return {
        "study.toml": ["example", out],
        "shifts.csv": ["match", bp.example_study(), "--out", out],
        "scores.csv": ["compare", table, *QUICK, "--no-baselines", "--out", out],
        "model.nc": ["fit", table, *QUICK, "--out", out / "model.nc"],
        "summary.csv": ["diagnose", model, "--out", out],
        "w_predicted.las": ["predict", model, well, "--out", out],
        "curves.csv": ["predict", model, well, "--out", out / "curves.csv"],
        "zones.csv": ["zones", model, well, "--tops", tops, "--out", out / "zones.csv"],
    }


NAMES = [
    "study.toml",
    "shifts.csv",
    "scores.csv",
    "model.nc",
    "summary.csv",
    "w_predicted.las",
    "curves.csv",
    "zones.csv",
]


@pytest.mark.parametrize("name", NAMES)
def test_a_users_file_stays_unless_forced_and_the_commands_own_is_replaced(
    commands, name, run, write, tmp_path, monkeypatch
):
    monkeypatch.setattr("bayes_petro.report.page.style.render_png", lambda figure: b"quick")
    mine = write(tmp_path / "out" / name, "mine")
    with monkeypatch.context() as patch:
        patch.delattr("bayes_petro.execution.jobs.Runner.run")  # no work starts
        refused = run(*commands[name])
    assert (refused.exit_code, "--force" in refused.output) == (2, True)
    assert [path.read_text() for path in mine.parent.iterdir()] == ["mine"]
    assert run(*commands[name], "--force").exit_code == 0
    assert mine.read_bytes() != b"mine"
    assert run(*commands[name]).exit_code == 0


def test_compare_and_zones_keep_each_others_table(commands, run):
    assert run(*commands["zones.csv"]).exit_code == 0
    assert "zones.csv was written by `zones`, not by `compare`" in run(*commands["scores.csv"]).output


@pytest.mark.parametrize("names", [("Ash", "Elm"), ("", ""), ("UNKNOWN", "UNKNOWN")])
def test_two_wells_in_files_of_one_name_do_not_replace_each_other(fitted, logs, tops, las, tmp_path, names):
    def calls(path):
        yield lambda: bp.predict(fitted, path, tmp_path / "out")
        yield lambda: bp.predict(fitted, path, tmp_path / "one.las")
        yield lambda: bp.zones(fitted, path, tops, tmp_path / "zones.csv", realisations=20)

    first, second = (
        las(tmp_path / d / "logs.las", logs * f, n) for d, f, n in zip("ab", (1, 1.001), names, strict=True)
    )
    for call in calls(first):
        call()
    for call in calls(second):
        with pytest.raises(bp.InputError, match="holds another well"):
            call()
    las(first, logs[:40], names[0])  # delivered again
    moved = shutil.copytree(first.parent, tmp_path / "c") / first.name
    for call in (*calls(first), *calls(moved)):
        call()
    assert bp.predict(fitted, moved, tmp_path / "one.las", well="Oak").wells["well"].tolist() == ["Oak"]


def test_a_model_replaces_one_that_is_on_no_record_but_no_other_file(fitted, tmp_path):
    old = shutil.copy(Path(__file__).parents[1] / "model/fixtures/version1_map.nc", tmp_path / "model.nc")
    bp.save_model(fitted, old)
    assert bp.load_model(old).inputs == fitted.inputs
    other = shutil.copy(
        Path(__file__).parents[1] / "t2/synthesis/fixtures/t2_model_v1.nc", tmp_path / "t2.nc"
    )
    with pytest.raises(bp.InputError, match="--force"):
        bp.save_model(fitted, other)
    bp.save_model(fitted, other, force=True)
    assert bp.load_model(other).inputs == fitted.inputs


FULL_DISK = """
import resource, sys
from bayes_petro.cli.app import app
resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
app(sys.argv[1:])
"""


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX limits")
def test_a_full_disk_gives_one_message_and_keeps_the_earlier_model(commands, run, tmp_path):
    assert run(*commands["model.nc"]).exit_code == 0
    before = (tmp_path / "out/model.nc").read_bytes()
    full = subprocess.run(
        [sys.executable, "-B", "-c", FULL_DISK, *commands["model.nc"]], capture_output=True, text=True
    )
    [message] = [line for line in full.stderr.splitlines() if not line.startswith("Fitting")]
    assert (full.returncode, message.startswith("Error: Cannot write in")) == (2, True)
    assert {path.name for path in (tmp_path / "out").iterdir()} == {"model.nc", LEDGER}
    assert (tmp_path / "out/model.nc").read_bytes() == before
