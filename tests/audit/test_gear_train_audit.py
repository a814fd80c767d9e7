"""The gear train task's reward prefers a gentle assembly to every cheat."""

import json

import pytest

from assembly_lab.cli import main


@pytest.mark.slow
def test_the_audit_passes_with_the_tasks_own_cheats(capfd):
    task = "AssemblyLab-Assemble-Gears-Franka"
    status = main(["audit", "--task", task, "--starts", "4", "--device", "cpu", "--json"])
    report = json.loads(capfd.readouterr().out)
    assert status == 0
    assert {"pick_again", "stop_after_two", "drop_on_shaft"} <= {each["name"] for each in report["behaviours"]}
    assert not [problem for card in report["cards"] for problem in card["problems"]]
