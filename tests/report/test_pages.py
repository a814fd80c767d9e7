"""The pages, in headless Chromium."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from made_up import episode, stuck, write_result
from playwright.sync_api import expect

from assembly_lab.cli import main
from assembly_lab.report.page import write_report

MARKUP = """<b id=injected>'"&amp;<img src=x onerror=alert(1)><a href=x>{{7*7}}"""
SECTIONS = ["verdict", "failures", "reward", "hacking", "variables", "episodes", "conditions"]


def mixed(index, variables):
    return stuck() if variables[0] > 0.7 else episode(20 + index % 20)


def test_ten_thousand_episodes_make_a_small_page_that_fits_a_phone(tmp_path, open_page):
    path = write_report(write_result(tmp_path, 10_000, mixed))
    page = open_page(path, (375, 700))

    assert path.stat().st_size < 10_000_000
    assert page.evaluate("[...document.querySelectorAll('main > [id]')].map(part => part.id)") == SECTIONS
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    assert "Success depends on v0_m" in page.inner_text("#verdict")
    assert page.locator("#variables figcaption b").all_inner_texts() == ["v0_m"]
    assert "No other variable matters" in page.inner_text("#variables")


def test_a_report_has_contents_definitions_and_no_empty_charts(tmp_path, open_page):
    offered = {"terms": ["approach"], "criterion_meanings": {"home": "Within $reach_m m."}}
    page = open_page(write_report(write_result(tmp_path, 32, lambda i, _: episode() if i % 3 else stuck(), **offered)))

    assert [link.get_attribute("href") for link in page.locator("nav a").all()] == [f"#{id}" for id in SECTIONS]
    assert page.locator("#variables .plot").count() == 0
    assert "No variable matters, as far as 32 episodes can show" in page.inner_text("#variables")
    assert "Shaping totals are negative" in page.inner_text("#reward")
    page.click("#dominant a")
    expect(page.get_by_text("Within 0.002 m.")).to_be_in_viewport()
    page.click("nav a[href='#episodes']")
    expect(page.locator("#episodes h2")).to_be_in_viewport()


def test_results_keep_their_own_names_and_a_copied_command_runs_anywhere(tmp_path, open_page, monkeypatch):
    (work := tmp_path / "my work").mkdir()
    monkeypatch.chdir(work)
    write_result(Path("B"), 12, lambda i, _: episode(40, force=3) if i else stuck())
    write_result(Path("A"), 12, lambda *_: episode(30))
    assert main(["compare", "B", "A"]) == 0
    page = open_page(work / "A/compare.html")

    assert page.inner_text(".finding b").startswith("A is faster and gentler than B. On success: cannot tell")
    assert page.locator("#verdict tr").first.locator("th").all_inner_texts() == ["", "B", "A"]
    assert set(page.locator(".legendtext").all_text_contents()) == {"A", "B"}
    assert re.findall("baseline|candidate|Shaping", page.inner_text("main")) == []
    command = f"{page.inner_text('pre')} --episode 12"  # Only a replay that has read the result knows this limit.
    bare = {"PATH": "/usr/bin:/bin", "PYTHONPATH": os.environ.get("PYTHONPATH", "")}
    done = subprocess.run(command, shell=True, cwd=tmp_path, env=bare, capture_output=True, text=True)
    assert f"{work / 'B'} has no episode 12. Choose from 0 to 11." in done.stderr


def test_markup_in_names_stays_text(tmp_path, open_page, capsys):
    names = {"name": MARKUP + "</script>", "term": MARKUP, "stages": ("far", MARKUP, "in")}
    names["criterion_meanings"] = {"home": MARKUP}
    results = [
        write_result(tmp_path / f"{MARKUP}{n}", 8, lambda i, _, n=n: stuck() if i < n else episode(), **names)
        for n in (7, 1)
    ]
    assert main(["compare", *(str(result.folder) for result in results)]) == 0
    assert MARKUP in capsys.readouterr().out

    for path in (write_report(results[0]), results[1].folder / "compare.html"):
        page = open_page(path)
        assert page.locator("#injected, img, a[href=x], svg a").count() == 0
        assert MARKUP in page.inner_text("#verdict")
        assert MARKUP in page.locator("#failures .plot").text_content()
        assert shlex.split(page.inner_text("pre"))[2] == str(results[0].folder)
    assert "is better than" in page.inner_text("#verdict")


@pytest.mark.parametrize(
    ("count", "choose", "options", "phrases"),
    [
        (8, lambda *_: stuck(), {}, ["no episode succeeded", "All 8 failures", "Every episode failed"]),
        (8, lambda *_: episode(), {}, ["No episode failed.", "no failures to group", "Every episode succeeded"]),
        (1, lambda *_: stuck(steps=1), {}, ["The one failure", "0 of 1", "With so few episodes"]),
        (8, mixed, {"stages": (), "bare": True}, ["no stages", "no reward terms", "not measured", "no critic"]),
    ],
    ids=["no successes", "no failures", "one episode", "no stages, reward, force or critic"],
)
def test_a_thin_result_reads_sensibly(tmp_path, open_page, count, choose, options, phrases):
    text = open_page(write_report(write_result(tmp_path, count, choose, **options))).inner_text("main")

    assert [phrase for phrase in phrases if phrase not in text] == []
    assert re.findall(r"\b(?:nan|NaN|inf|None(?! was)|undefined|Possible reward hacking)\b", text) == []


def test_report_needs_only_the_folder_and_no_simulator(tmp_path):
    write_result(tmp_path / "first", 8, mixed).folder.rename(tmp_path / "moved")
    (tmp_path / "moved/traces.npz").unlink()
    command = [sys.executable, "-X", "importtime", "-m", "assembly_lab.cli", "report", "moved"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    assert done.returncode == 0, done.stderr
    assert re.findall(r"\| +(torch|isaaclab|warp)$", done.stderr, re.M) == []
    assert "No traces were kept" in (tmp_path / "moved/report.html").read_text()


def test_compare_overwrites_no_other_page(tmp_path, capsys):
    a, b, c = (str(write_result(tmp_path / name, 4, mixed).folder) for name in "abc")
    (tmp_path / "mine.html").write_text("mine")

    assert [main(["compare", baseline, c]) for baseline in (a, a, b)] == [0, 0, 0]
    assert sorted(path.name for path in (tmp_path / "c").glob("*.html")) == ["compare.html", "compare_2.html"]
    assert main(["compare", a, c, "--output", str(tmp_path / "mine.html")]) == 2
    assert "never overwritten" in capsys.readouterr().err
    assert (tmp_path / "mine.html").read_text() == "mine"
