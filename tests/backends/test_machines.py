"""What differs on other machines, as far as this one can show it."""

import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import torch
import warp as wp
from isaaclab.utils.math import combine_frame_transforms

import assembly_lab.tasks  # noqa: F401
from assembly_lab import machine
from assembly_lab.cli import main
from assembly_lab.compat.contact_forces import multiplies_forces
from assembly_lab.compat.cpu import require_libraries
from assembly_lab.compat.launcher import Command
from assembly_lab.compat.renderer import drawing_only
from assembly_lab.compat.versions import check_isaac_lab
from assembly_lab.config.devices import choose_device
from assembly_lab.errors import InputError
from assembly_lab.rl import launch as launching
from assembly_lab.runtime.request import Request
from assembly_lab.runtime.setup import prepare
from assembly_lab.runtime.simulator import launch
from assembly_lab.study.resources import job_device, with_resources

ROOT = Path(__file__).parents[2]
GEAR, CAMERA = "AssemblyLab-Seat-Gear-Franka", "AssemblyLab-Place-Vial-SO101-Camera"
TRAIN = "AssemblyLab-Assemble-Gears-Franka"

BEFORE_LAUNCH = """
import os, sys
import isaaclab.app

def report(*_):
    with open("loaded", "w") as file:
        file.write(" ".join(name for name in ("pxr", "scipy", "ovphysx") if name in sys.modules))
    os._exit(0)

isaaclab.app.launch_simulation = report
from assembly_lab.cli import main
main(sys.argv[1:])
"""


@pytest.mark.parametrize(
    "words",
    [
        f"evaluate --task {CAMERA}",
        "audit --exact",
        "drive",
        f"export --task {TRAIN} --checkpoint pretrained --output out",
        "record --policy expert --episodes 1 --output out",
    ],
    ids=lambda words: words.split()[0],
)
def test_no_command_loads_what_breaks_kit_before_the_launch(tmp_path, words):
    done = subprocess.run([sys.executable, "-c", BEFORE_LAUNCH, *words.split()], cwd=tmp_path, capture_output=True)
    assert (tmp_path / "loaded").read_text() == "", done.stderr


def test_the_modules_that_kit_imports_register_the_tasks():
    modules = [each["name"] for each in tomllib.loads((ROOT / "extension.toml").read_text())["python"]["module"]]
    code = f"import gymnasium, {', '.join(modules)}; gymnasium.spec({GEAR!r})"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.filterwarnings("error")
def test_isaac_labs_version_is_checked():
    check_isaac_lab("28.0.0")
    with pytest.raises(ImportError, match=r"needs Isaac Lab 3\.0"):
        check_isaac_lab("2.3.2")
    with pytest.warns(UserWarning, match=r"has 3\.1\.0"):
        check_isaac_lab("3.1.0")


def test_a_missing_library_is_named_with_its_package():
    with pytest.raises(InputError, match=r"needs libabsent\.so\.1.*apt-get install absent1"):
        require_libraries({"libabsent.so.1": "absent1"})


def test_a_gpu_whose_driver_is_too_old_is_passed_over(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert choose_device() == "cpu"
    with pytest.raises(InputError, match="driver is too old"):
        choose_device("cuda")


@pytest.mark.parametrize(("task", "cpu_envs"), [(GEAR, 256), (CAMERA, 64), (TRAIN, 96)])
def test_on_a_gpu_machine_the_agent_and_the_env_count_follow_the_device(monkeypatch, task, cpu_envs):
    resolve = launching.resolve

    def as_on_a_gpu(*args, **kwargs):
        found = resolve(*args, **kwargs)
        found.env_cfg.scene.num_envs, found.env_cfg.sim.device, found.agent_cfg.device = 1024, "cuda:0", "cuda:0"
        return found

    monkeypatch.setattr(launching, "resolve", as_on_a_gpu)
    monkeypatch.setattr(launching, "HAS_GPU", True)
    monkeypatch.setattr(machine, "gpus", lambda: 2)
    for device, envs in (("cpu", cpu_envs), ("cuda:1", 1024)):
        command = Command(True, "rsl_rl", task, "rsl_rl_cfg_entry_point", (), False, None, None, device, Path)
        ready = launching.TaskLaunch(command)
        assert (ready.agent_cfg.device, ready.env_cfg.scene.num_envs) == (device, envs)


def test_a_cluster_is_asked_for_a_gpu_and_a_day_unless_the_user_says_otherwise():
    def asked(launcher, settings, device=None):
        device = job_device(launcher, settings, [], device)
        return device, with_resources(launcher, settings, [], device)

    usual = {"timeout_min": 1440, "cpus_per_task": 4, "mem_gb": 16}
    assert asked("submitit_slurm", {}) == ("cuda:0", usual | {"gpus_per_node": 1})
    assert asked("submitit_slurm", {"timeout_min": 5}, "cpu") == ("cpu", usual | {"timeout_min": 5})
    assert asked("submitit_slurm", {"gres": "gpu:1"}) == ("cuda:0", usual | {"gres": "gpu:1"})
    cluster = {"init": {"address": "auto"}}
    assert asked("ray", {"ray": cluster}) == ("cuda:0", {"ray": cluster | {"remote": {"num_gpus": 1}}})


def test_the_camera_follows_the_hand_and_any_number_of_threads_draws_the_same():
    setup = prepare(Request(CAMERA, "zero", num_envs=5, device="cpu", overrides=["env.events.appearance=null"]))
    with launch(setup) as env:
        camera, before, threads = env.scene["wrist_camera"], env.reset()[0]["image"], torch.get_num_threads()
        for _ in range(3):
            image = env.step(torch.full((5, 6), 0.7))[0]["image"]
        link, offset = env.hand.link_pose(), torch.tensor([camera.cfg.offset.pos] * 5)
        assert torch.allclose(camera.data.pos_w.torch, combine_frame_transforms(link[:, :3], link[:, 3:], offset)[0])
        assert (image - before).abs().mean() > 0.01

        pictures = []
        try:
            for count in (1, 3):
                torch.set_num_threads(count)
                camera.data.output["rgb"].torch.zero_()
                camera.reset()
                pictures.append(camera.data.output["rgb"].torch.clone())
            wanted = torch.tensor([True, False, True, True, False])
            camera.data.output["rgb"].torch.zero_()
            camera.reset()
            with drawing_only(lambda: wanted):
                some = camera.data.output["rgb"].torch
        finally:
            torch.set_num_threads(threads)
        assert pictures[0].any()
        assert torch.equal(*pictures)
        assert torch.equal(some, pictures[0] * wanted[:, None, None, None])


def test_the_quicker_build_of_the_ray_tracer_draws_the_same_and_survives_a_nan(monkeypatch):
    from newton._src.sensors.warp_raytrace import render_context

    setup, launches = prepare(Request(CAMERA, "zero", num_envs=3, device="cpu")), []
    with launch(setup) as env:
        env.reset()
        env.step(torch.full((3, 6), 0.7))
        camera = env.scene["wrist_camera"]
        quick = camera.data.output["rgb"].torch.clone()
        monkeypatch.setattr(render_context.wp, "launch", lambda kernel, **rest: launches.append((kernel, rest)))
        camera.reset()
        camera.data  # noqa: B018 - It draws when it is read.
        kernel, rest = next(each for each in launches if "render" in each[0].key)
        named = dict(zip((argument.label for argument in kernel.adj.args), rest["inputs"], strict=True))

        def draw():
            named["out_color"].zero_()
            wp.launch(kernel, **rest)
            return camera.data.output["rgb"].torch.clone()

        flags = kernel.module.options["cpu_compiler_flags"]
        assert "no-nans" in flags
        wp.set_module_options({"cpu_compiler_flags": None}, kernel.module)
        plain = draw()
        wp.set_module_options({"cpu_compiler_flags": flags}, kernel.module)
        assert quick.any()
        assert (plain != quick).float().mean() < 0.0005  # Another CPU may round an edge differently.
        wp.to_torch(named["camera_transforms"])[:, 1] = torch.nan
        assert torch.equal(draw()[::2], quick[::2])


def test_the_check_prints_a_table_and_fails_a_run_that_does_not_finish(tmp_path, capfd):
    words = ["check", "--only", "wrist", "--device", "cpu", "--num_envs", "2", "--output"]
    assert main([*words, str(tmp_path / "a")]) == 0
    assert "100.0% success" in capfd.readouterr().out
    assert main([*words, str(tmp_path / "b"), "--timeout", "0.1"]) == 1
    assert "FAIL" in capfd.readouterr().out


@pytest.mark.parametrize(("physics", "high"), [("ovphysx", True), ("isaacsim_physx", True), ("newton_mjwarp", False)])
def test_only_physx_on_a_gpu_has_its_forces_corrected(monkeypatch, physics, high):
    monkeypatch.setattr(machine, "gpus", lambda: 1)
    for device, corrected in (("cuda", high), ("cpu", False)):
        setup = prepare(Request(GEAR, "zero", device=device, overrides=[f"physics={physics}"]))
        assert multiplies_forces(setup.env_cfg.sim) == corrected
