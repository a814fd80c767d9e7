"""Policies with known faults run on the real tasks, and the report's first screen must name each fault."""

import pytest

from assembly_lab.evaluation import Protocol, evaluate

GEAR, VIAL = "AssemblyLab-Seat-Gear-Franka", "AssemblyLab-Place-Vial-SO101"


@pytest.fixture
def first_screen(open_page, tmp_path):
    """Evaluates, and gives the findings that a laptop shows without scrolling. Short limits keep time-outs cheap."""

    def read(task, limit_s, episodes=4, **options):
        protocol = Protocol(episodes=episodes, episode_limit_s=limit_s)
        page = open_page(evaluate(task, protocol=protocol, output=tmp_path, **options).folder / "report.html")
        boxes = {found.get_attribute("id"): found for found in page.locator("#verdict .finding").all()}
        assert all(box.bounding_box()["y"] + box.bounding_box()["height"] < 720 for box in boxes.values())
        return {name: box.inner_text() for name, box in boxes.items()}

    return read


def never_releases(env):
    from assembly_lab.tasks.vial.scripted.expert import VialExpert

    return VialExpert(env, release=False)


def pushes_sideways(env):
    from assembly_lab.tasks.gear.scripted.expert import GearExpert

    expert = GearExpert(env)
    return lambda observations: (actions := expert(observations)) + actions.new_tensor([0.0, 0.4, 0.0, 0.0])


def hovers(env):
    from assembly_lab.tasks.gear.scripted.exploits import StopAbove

    return StopAbove(env, tip=True)


def test_a_vial_that_is_never_released(first_screen):
    found = first_screen(VIAL, 6, make_policy=never_releases)

    assert "All 4 failures got as far as the release stage" in found["dominant"]
    assert "4 were stuck there" in found["dominant"]
    assert "jaws_open in 4" in found["dominant"]
    assert "alarm" not in found


def test_a_sideways_bias_on_the_gear(first_screen):
    found = first_screen(GEAR, 4, make_policy=pushes_sideways)

    assert "All 4 failures got as far as the align stage" in found["dominant"]
    assert "on_shaft" in found["dominant"]
    assert "alarm" not in found


def test_hovering_under_a_closeness_bonus(first_screen):
    found = first_screen(GEAR, 4, make_policy=hovers, overrides=["presets=closeness_bonus"])

    assert "time piles up, and is paid" in found["alarm"]
    assert "in the align stage" in found["alarm"]


@pytest.mark.parametrize("task", [GEAR, pytest.param(VIAL, marks=pytest.mark.slow)])
def test_a_clean_policy_raises_no_alarm(first_screen, task):
    found = first_screen(task, 8, episodes=12)

    assert found.pop("caveat-1").startswith("Not the standard test: env.episode_length_s is 8")
    assert found.pop("caveat-2").startswith("Wider in training")
    assert found == {"dominant": "No episode failed."}
