"""``assembly-lab drive``, from its command line, in headless Chromium."""

import json

import pytest
from playwright.sync_api import expect
from viser_pages import assert_all_in_view, served, shows

GEAR, VIAL = "AssemblyLab-Seat-Gear-Franka", "AssemblyLab-Place-Vial-SO101"


def driving(browser, tmp_path, *words):
    return served(browser, "drive", "--device", "cpu", *words, cwd=tmp_path)


def beside(page, label, what):
    """Viser does not tie a label to its control, so take the nearest."""
    label = page.get_by_text(label, exact=True).first
    return label.locator(f"xpath=ancestor::div[.//{what}][1]//{what}")


def box(page, label):
    return beside(page, label, "input").first


def press(page, action, nudge):
    beside(page, action, "button").get_by_text(nudge, exact=True).dispatch_event("click")


def test_a_person_moves_the_arm_and_jaw_and_a_script_finishes(browser, tmp_path):
    with driving(browser, tmp_path, "--task", VIAL, "presets=closeness_bonus") as page:
        shows(page, "stagereach.*force0.2 N.*✘ jaws_open")
        shows(page, r"reach\+0\.01[6-9]")
        assert_all_in_view(page)

        press(page, "open jaw", "+5")
        shows(page, "✔ jaws_open")
        press(page, "up", "+5")
        shows(page, r"reach\+0\.0(0|1[0-4])")
        page.get_by_role("button", name="Reset", exact=True).dispatch_event("click")
        shows(page, r"last episodereset, return \+.*✘ jaws_open")

        box(page, "driver").dispatch_event("click")
        page.get_by_role("option", name="finish", exact=True).dispatch_event("click")
        shows(page, r"last episodesuccess, return \+")


@pytest.mark.slow
def test_a_search_result_is_replayed(browser, tmp_path):
    """This perturbation is the expert with a steady push upwards, so it waits above the shaft until the limit."""
    detour = {"from_step": 0, "gain": 1.0, "period": 4, "offset": [0.0, 0.0, 1.0, 0.0], "swing": [0.0] * 4}
    overrides = ["presets=closeness_bonus", "env.episode_length_s=2"]
    (tmp_path / "find.json").write_text(json.dumps({"task": GEAR, "overrides": overrides, "seed": 0, "detour": detour}))
    with driving(browser, tmp_path, "--find", tmp_path) as page:
        shows(page, r"last episodetime_out, return \+")
        expect(box(page, "driver")).to_have_value("search")
