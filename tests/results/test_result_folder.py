"""Nothing damaged or unfinished passes for a result."""

import pytest

from assembly_lab.errors import InputError
from assembly_lab.results import load_result
from assembly_lab.results.journal import Journal


def test_what_does_not_exist_is_null_in_json_and_empty_in_csv(write_result):
    result = load_result(write_result("a", "00"))

    assert result.summary["completion_time_s"]["mean"] is None
    assert result.summary["touched_joint_limit"] is None
    assert (result.folder / "episodes.csv").read_text().splitlines()[1] == "0,s0-0,0,0,1,time_out,,10.0,15,5.0,,0.0"


def test_episodes_sorted_and_saved_by_a_spreadsheet_read_the_same(write_result):
    before = load_result(write_result("a", "0110"))
    header, *lines = (before.folder / "episodes.csv").read_text().splitlines()
    (before.folder / "episodes.csv").write_bytes("\r\n".join([header, *reversed(lines), ",,,", ""]).encode("utf-8-sig"))

    assert load_result(before.folder) == before


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("episodes.csv", lambda text: text.rsplit("\n", 2)[0], "does not hold the episodes"),
        ("episodes.csv", lambda text: text[:-9], "line 5 does not have one cell"),
        ("episodes.csv", lambda text: text.replace(",", ";"), "comma-separated"),
        ("episodes.csv", lambda text: text.replace("5.0", "nan"), "line 2 has 'nan' for peak_force_n"),
        ("summary.json", lambda text: text[:40], "Cannot read"),
        ("summary.json", lambda text: text.replace("success_interval", "interval"), "lacks success_interval"),
        ("manifest.json", lambda text: text.replace('"format_version": 1', '"format_version": 9'), "format_version 9"),
    ],
)
def test_a_damaged_result_is_refused(write_result, name, damage, message):
    folder = write_result("a", "0110")
    (folder / name).write_text(damage((folder / name).read_text()))

    with pytest.raises(InputError, match=message):
        load_result(folder)


def test_a_line_cut_short_by_a_kill_is_an_unfinished_episode(write_result):
    journal = Journal(write_result("a", "011", finish=False))
    (path,) = journal.partial.glob("*.jsonl")
    path.write_bytes(path.read_bytes()[:-20])

    assert list(journal.rows()) == [0, 1]
    with pytest.raises(InputError, match="1 episodes did not reach"):
        journal.finish(journal.manifest())


def test_two_evaluations_cannot_share_a_folder(write_result):
    first = Journal(write_result("a", "011", finish=False))
    second = Journal(first.folder).claim(first.manifest(), resume=True)

    with first.claim(first.manifest(), resume=True), pytest.raises(InputError, match="Another evaluation"), second:
        pass
    assert len(first.rows()) == 3
