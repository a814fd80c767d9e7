"""The table, the Markdown, the JSON and the page, from made-up folders."""

import json
import re
import subprocess
import sys

from made_up import stuck

MARKUP = "<img src=x>|[red]*a*{{7*7}}"


def rows(root):
    lines = [line for line in (root / "made_up.md").read_text().splitlines() if line.startswith("|")]
    return {label: cells for label, *cells in (line[2:-2].split(" | ") for line in lines)}


def test_the_table_gives_every_seed_and_says_when_they_are_too_few(made_up_study, study):
    root = made_up_study({"good": [32, 31, 32], "fickle": [32, 0, 20], "bad": [0, 0, 0]}, {"zero": 0})
    status, text = study("made_up", "--table_only")
    table, data = rows(root), json.loads((root / "made_up.json").read_text())

    assert status == 0
    assert table[""] == ["good", "fickle", "bad", "zero (untrained)"]
    assert table["Seed 2"] == ["31/32", "0/32", "0/32", "-"]
    assert table["95% interval"][2:] == ["0.0% to 10.9%"] * 2
    assert table["Seeds that ever succeed"] == ["3 of 3", "2 of 3", "0 of 3", "-"]
    assert table["Env-steps of each seed"][0] == f"{40 * 128 * 16:,}"
    assert table["Steps to the first success"][1] == "12k, never, 33k"
    assert table["Steps to 95%"][:2] == ["37k, 49k, 57k", "37k, never, never"]
    assert table["Main failure (of all episodes)"][2] == "time_out at near (100%)"
    assert [c["verdict"] for c in data["contrasts"]][:4] == ["too few seeds", "better", "too few seeds", "better"]
    assert "good against fickle: too few seeds to tell" in text
    assert "good is better than bad (+99.0 points" in text
    assert "exploration noise" in (root / "made_up.html").read_text()


def test_two_seeds_get_no_verdict_and_a_crash_is_shown(made_up_study, study):
    root = made_up_study({"bad": [0, 0, 0], "good": [32, None, 32], "best": [32, 32, 32]})
    status, text = study("made_up", "--table_only")

    assert status == 2
    assert (rows(root)["Seed 2"][1], rows(root)["Success"][1]) == ("crashed", "100.0% (2 of 3 seeds)")
    assert "good, seed 2: crashed. Out of memory." in text
    assert "bad against good: too few seeds to tell" in text
    assert "best is better than bad (+100.0 points" in text


def test_a_variant_that_took_another_test_gets_no_verdict(made_up_study, study):
    made_up_study({"a": [0, 0, 0], "b": [32, 32, 32]}, changes={"b": {"episode_limit_s": 20.0}})
    status, text = study("made_up", "--table_only")

    assert status == 2
    assert "a against b: not comparable" in text
    assert "episode_limit_s: 10.0 -> 20.0" in text


def test_signs_of_hacking_and_joint_limits_reach_the_table(made_up_study, study):
    root = made_up_study({"hacked": [8, 8, 32]}, failure=stuck(guide=0.2, at_limit=1))
    study("made_up", "--table_only")

    assert "Failures out-earn successes (2 of 3)" in rows(root)["Signs of hacking"][0]
    assert rows(root)["Episodes at a joint limit"] == ["50.0%"]


def test_markup_in_a_name_stays_text(made_up_study, study):
    root = made_up_study({MARKUP: [3]}, {"zero": 0})
    _, text = study("made_up", "--table_only")
    page = (root / "made_up.html").read_text().partition("<main>")[2].partition("</main>")[0]

    assert MARKUP in text
    assert "<img" not in page
    assert "&lt;img src=x&gt;|[red]*a*{{7*7}}" in page
    assert rows(root)[""][0] == r"\<img src=x\>\|\[red\]\*a\*{{7\*7}}"


def test_the_table_needs_only_the_folder_and_no_simulator(made_up_study, tmp_path):
    made_up_study({"a": [3]}).rename(tmp_path / "moved")
    words = ["study", "made_up", "--table_only", "--output", "moved"]
    command = [sys.executable, "-X", "importtime", "-m", "assembly_lab.cli", *words]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
    assert re.findall(r"\| +(torch|isaaclab|warp|tensorboard)$", done.stderr, re.M) == []
    assert str(tmp_path) not in (tmp_path / "moved/made_up.json").read_text()
