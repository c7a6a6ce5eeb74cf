"""The code in the manual runs, and says what the program does."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import lasio
import numpy as np
import pandas as pd
import pytest
from typer.main import get_command
from typer.testing import CliRunner

from bayes_petro.cli.app import app
from bayes_petro.model.terms import USUAL_PRIORS

ROOT = Path(__file__).parents[1]


def blocks(page, language, but=None):
    """The code on a page, `but` that of one section."""
    sections = (ROOT / "docs" / page).read_text("utf-8").split("\n## ")
    text = "\n".join(section for section in sections if section.partition("\n")[0] != but)
    return "\n".join(re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL))


@pytest.mark.slow
def test_the_tutorial_goes_from_raw_files_to_a_workbook(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for line in filter(None, blocks("tutorial.md", "sh").splitlines()):
        result = CliRunner().invoke(app, shlex.split(line)[1:])
        assert result.exit_code == 0, (line, result.output)
    zones, curves = pd.read_csv("outputs/zones.csv"), lasio.read("outputs/G_predicted.las").df()
    assert set(zones["well"]) == set("ABCDEFG")
    assert set(zones.query("thickness_basis == 'TVD'")["well"]) == {"F"}
    sands = zones[zones["zone"].str.endswith("Sand")]
    assert sands.eval("0 < kh_q10 < kh_q50 < kh_q90 and 0 < kv_kh_q50 < 1").all()
    assert curves.dropna().eval("0 <= PHI_Q10 <= PHI_Q50 < PHI_Q90 < 1").all()
    for faulty in (curves.loc[2493.5:2499.5], curves.loc[2514.5:2517.5]):
        assert (faulty["FLAG"] == 3).mean() > 0.9
    files = re.findall(r"`(outputs/\S+)`", (ROOT / "docs/tutorial.md").read_text("utf-8"))
    assert "outputs/zones.xlsx" in files
    assert [file for file in files if not Path(file).exists()] == []


def test_the_api_page_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(blocks("api.md", "python", but="PyMC and ArviZ"), names)
    assert names["comparison"].scores["r"].min() > 0.5
    assert len(names["curves"]) > 1000
    assert (names["sd"] > 0).all()


@pytest.mark.slow
def test_the_api_page_runs_with_pymc(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(blocks("api.md", "python"), names)
    curves = names["curves"].query("WELL == 'F'").set_index("DEPT")
    expected = curves.loc[names["rows"].index.get_level_values("DEPTH"), "PHI_Q50"]
    np.testing.assert_allclose(names["median_porosity"], expected, atol=2e-4)
    assert names["given"].gp().estimate.sampler == "given"
    assert names["given_curves"]["PHI_Q50"].notna().sum() > 400


@pytest.mark.slow
def test_the_uncertainty_study_runs_and_finds_what_it_says(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    names = {}
    exec(blocks("uncertainty-study.md", "python"), names)
    (simulated, measured), draws = (names["simulated"], names["measured"]), names["draws"]["posterior"]
    assert simulated[0] < measured[0] and measured[2] < simulated[2] < 1e4
    assert names["tree"]["posterior"]["slope"].sel(log="RHOB").quantile(0.9) < 0
    assert names["ranking"]["elpd_diff"].abs().max() < 4
    assert names["sensitivity"]["prior"].idxmax() == "offset_sd"
    assert draws["burial"].quantile(0.1) < 0 < draws["burial"].quantile(0.9)
    assert draws["zone_offset_sd"].median() < 0.1
    assert 10 < names["mean_k"][0] < names["mean_k"][2] < 1000
    change = (names["cautious_field"] / names["field"]).loc["All cored formations"]
    assert abs(change["kh_q10"] - 1) < 0.1 and change["kh_q90"] > max(change["kh_q10"], 1)
    assert names["model"].converged, names["model"].gp().estimate.problem


def test_the_priors_table_is_the_codes():
    rows = re.findall(
        r"^\| `(\w+)`[^|]*\| ([\d.]+) \| ([\d.]+) \|", (ROOT / "docs/model.md").read_text("utf-8"), re.M
    )
    assert {name: (float(median), float(factor)) for name, median, factor in rows} == USUAL_PRIORS


def test_every_option_is_in_the_manual():
    manual = (ROOT / "docs/commands.md").read_text("utf-8")
    commands = list(get_command(app).commands.values())
    for command in commands:
        commands += getattr(command, "commands", {}).values()
        for option in command.params:
            flags = [flag for flag in (*option.opts, *option.secondary_opts) if flag.startswith("--")]
            assert not flags or any(flag in manual for flag in flags), (command.name, flags)


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_to_files_and_headings():
    broken = []
    for page in [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")]:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page)):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, path, anchor))
    assert broken == []


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\(docs/([\w-]+\.md)", prose(ROOT / "README.md")))
    assert listed == {page.name for page in (ROOT / "docs").glob("*.md")}


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", ROOT / "cli.py", "compare", "--help"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "typer" in imported
    assert not re.findall(r"\| +(numpy|pandas|scipy|numba|pymc|sklearn|matplotlib|xarray)$", imported, re.M)
