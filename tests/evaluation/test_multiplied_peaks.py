"""A user's own task, when PhysX reads its forces several times too high, as it does on a GPU."""

import pytest
from multiplied_forces import multiply_forces

from assembly_lab.check import trials
from assembly_lab.evaluation.running import Observer
from assembly_lab.results.wording import caveats

SIZE = {"episodes": 6, "num_envs": 3}


def peaks(result):
    return [row["peak_force_n"] for row in result.episodes]


@pytest.mark.parametrize("sensor", ["part_contact", "puck"])
def test_the_peaks_are_true_and_the_tasks_own_sensor_is_left_alone(evaluate_puck, reference, monkeypatch, sensor):
    class OwnSensor(Observer):
        def started(self, rollout):
            self.sensor, self.loads = rollout.env.scene["part_contact"], []

        def stepped(self, step, rows):
            self.loads.append(float(self.sensor.data.net_forces_w.torch[:, 0, 2].median()))

    multiply_forces(monkeypatch, [3])
    own = OwnSensor()
    result = evaluate_puck(force_sensor=sensor, observers=[own], **SIZE)
    assert peaks(result) == pytest.approx(peaks(reference)[:6], rel=1e-4)
    assert own.loads[2] == pytest.approx(3 * 9.81, rel=0.01)
    assert result.manifest["unbalanced_force_share"] == 0
    assert "Force in doubt" not in caveats(result)


def test_a_force_that_fits_no_multiple_is_kept_and_called_into_doubt(evaluate_puck, reference, monkeypatch, tmp_path):
    multiply_forces(monkeypatch, [1.5])
    result = evaluate_puck(output=tmp_path / "result", **SIZE)
    assert peaks(result) == pytest.approx([1.5 * peak for peak in peaks(reference)[:6]], rel=1e-4)
    assert caveats(result)["Force in doubt"][0].startswith("100% of it")
    assert "Force in doubt" in (result.folder / "report.html").read_text()
    monkeypatch.setattr(trials, "LEAST_SUCCESS", 0.0)
    passed, found = trials._judge(trials.TRIALS["contacts"], tmp_path)
    assert not passed
    assert found.endswith("100% of the force does not fit the motion")


def test_nothing_is_corrected_on_a_cpu_or_on_a_fixed_body(evaluate_puck, reference, monkeypatch):
    assert "unbalanced_force_share" not in reference.manifest
    multiply_forces(monkeypatch, [1])
    assert "unbalanced_force_share" not in evaluate_puck(force_sensor="floor", **SIZE).manifest
