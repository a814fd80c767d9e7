"""Each kind of policy file gives the actions of the library that wrote it, and runs no code."""

import base64
import json
import os
import pickle
import shutil
import zipfile
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
import torch
import yaml
from tensordict import TensorDict
from write_files import ACTIONS, ENVS, FILES, Spaces, train_skrl

from assembly_lab.config.runs import open_run
from assembly_lab.errors import InputError
from assembly_lab.rl.checkpoint import read_checkpoint
from assembly_lab.rl.readers import read_policy

UNBOUNDED = gym.spaces.Box(-np.inf, np.inf, (ACTIONS,))
ROW = gym.spaces.Box(1, 5, (6,))
SIM = {"dt": 0.01, "physics": {}}
ENV = {"sim": SIM, "decimation": 2, "episode_length_s": 1, "scene": {}, "actions": {}, "observations": {}}
ENV |= dict.fromkeys(("rewards", "terminations", "curriculum", "commands"))


def as_run(folder, agent=None, *, old=False):
    """Give a library's files the ``params/`` that Isaac Lab's launcher adds."""
    (folder / "params").mkdir(exist_ok=True)
    (folder / "params/env.yaml").write_text(yaml.safe_dump(ENV | ({"sim": {"dt": 0.01, "physx": {}}} if old else {})))
    if agent:
        (folder / "params/agent.yaml").write_text(yaml.safe_dump(agent, sort_keys=False))
    return folder


def read(path):
    run = open_run(path)
    return read_policy(run, run.agent)


def actor(path, observations, actions=UNBOUNDED):
    return read(path).policy(observations, actions, "cpu")


def batch(**groups):
    return TensorDict(groups, batch_size=[ENVS])


def copied(name, tmp_path):
    return as_run(shutil.copytree(FILES / name, tmp_path / "run"), old=True)


class RunsCode:
    def __init__(self, marker):
        self.marker = marker

    def __reduce__(self):
        return os.mkdir, (str(self.marker),)


@pytest.mark.parametrize("name", sorted(path.name for path in FILES.iterdir()))
def test_an_old_release_s_file_gives_that_release_s_actions(name, tmp_path):
    answers = {key: torch.from_numpy(value) for key, value in np.load(FILES / name / "answers.npz").items()}
    seen = [batch(policy=policy, critic=critic) for policy, critic in zip(answers["policy"], answers["critic"])]  # noqa: B905
    file = read(copied(name, tmp_path))
    policy, sampler = (file.policy(seen[0], UNBOUNDED, "cpu") for _ in range(2))

    for step, expected in enumerate(answers["actions"]):
        torch.testing.assert_close(policy(seen[step]), expected, atol=1e-6, rtol=1e-5)
        policy.reset(torch.arange(ENVS) == step)
    assert (sampler(seen[0], torch.ones_like) > answers["actions"][0]).all()
    assert file.unfinished is None
    assert (file.critic(seen[0], "cpu") is None) == ("student" in name or "skrl" in name)


def test_an_old_network_is_known_by_its_weights_and_not_by_flags_that_rsl_rl_ignored(tmp_path):
    run = copied("rsl_rl_3.1.2_own_std", tmp_path)
    agent = yaml.safe_load((run / "params/agent.yaml").read_text())
    as_run(run, agent | {"empirical_normalization": True}, old=True)
    answers = np.load(run / "answers.npz")
    seen = batch(policy=answers["policy"][0])

    assert actor(run, seen)(seen).numpy() == pytest.approx(answers["actions"][0], abs=1e-6)


def test_an_old_network_of_the_user_s_own_kind_is_refused(tmp_path):
    path = copied("rsl_rl_2.3.3_plain", tmp_path) / "model_1.pt"
    with pytest.raises(InputError, match="can be evaluated and audited, but not trained"):
        read_checkpoint(path)
    saved = torch.load(path, weights_only=True)
    saved["model_state_dict"]["encoder.0.weight"] = torch.ones(2, 2)
    torch.save(saved, path)

    with pytest.raises(InputError, match="network of its own kind, with encoder"):
        read(path)


def block(source="OBSERVATIONS", name="net", layers=(4, 3), activations="elu"):
    return {"name": name, "input": source, "layers": list(layers), "activations": activations}


SCALER = {"observation_preprocessor": "RunningStandardScaler"}
CONVOLUTIONS = [
    {"conv2d": {"out_channels": 2, "kernel_size": 3, "stride": 2, "padding": 1}},
    {"conv2d": [2, 2]},
    "flatten",
]
SKRL = {
    "as Isaac Lab's agents are": (ROW, [block()], "ACTIONS", {"state_preprocessor": "RunningStandardScaler"}),
    "separate and squashed": (
        ROW,
        [block(layers=[4, {"linear": {"out_features": 3, "bias": False}}], activations=[None, "tanh"])],
        "2 * tanh(ACTIONS)",
        {"separate": True, **SCALER, "observation_preprocessor_kwargs": {"clip_threshold": 0.5}},
    ),
    "with no scaler": (ROW, [block("OBSERVATIONS[:, 1:-1]", activations="relu")], "ACTIONS", {"separate": True}),
    "with a camera": (
        gym.spaces.Dict(speed=ROW, camera=gym.spaces.Box(0, 1, (6, 6, 3))),
        [
            block('permute(OBSERVATIONS["camera"], (0, 3, 1, 2))', "eyes", CONVOLUTIONS, "relu"),
            block('concatenate([eyes, OBSERVATIONS["speed"]])'),
        ],
        "ACTIONS",
        SCALER,
    ),
}


def skrl_run(tmp_path, case="as Isaac Lab's agents are"):
    space, network, output, settings = SKRL[case]
    config, agent = train_skrl(tmp_path, space, {"network": network, "output": output}, **settings)
    agent.enable_training_mode(False, apply_to_models=True)
    return as_run(tmp_path / "run", config), agent


@pytest.mark.parametrize("case", SKRL)
def test_a_skrl_run_gives_skrl_s_actions(case, tmp_path):
    from skrl.utils.spaces.torch import flatten_tensorized_space, sample_space

    run, agent = skrl_run(tmp_path, case)
    seen = sample_space(SKRL[case][0], batch_size=ENVS, backend="native", device="cpu")
    theirs = agent.act(flatten_tensorized_space(seen), None, timestep=0, timesteps=0)[-1]
    ours = actor(run, batch(policy=seen))

    torch.testing.assert_close(ours(batch(policy=seen)), theirs["mean_actions"])
    sample = theirs["mean_actions"] + theirs["log_std"].exp()
    torch.testing.assert_close(ours(batch(policy=seen), torch.ones_like), sample)
    assert read(run).unfinished is None
    assert "unfinished, at step 4 of 8" in read(run / "checkpoints/agent_4.pt").unfinished


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("input: STATES", "input: __import__('os').mkdir('MARKER')", "not among the operations"),
        ("input: STATES", "input: STATES.__class__", "not among the operations"),
        ("output: ACTIONS", "output: ACTIONS + open('MARKER', 'w')", "not among the operations"),
        ("name: net", "name: x = open('MARKER', 'w'); self.net", "lacks"),
        ("RunningStandardScaler", "open('MARKER', 'w')", "may only name RunningStandardScaler"),
        ("activations: elu", "activations: []", "lacks 'net_container.1.weight'"),
        ("GaussianMixin", "CategoricalMixin", "is a CategoricalMixin"),
    ],
)
def test_what_skrl_would_execute_is_refused(old, new, message, tmp_path):
    path = copied("skrl_1.4.3", tmp_path) / "params/agent.yaml"
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new.replace("MARKER", str(tmp_path / "ran"))))

    with pytest.raises(InputError, match=message):
        read(path.parents[1])
    assert not (tmp_path / "ran").exists()


def sb3_run(folder, *, normalise=True, limit=1.0, **settings):
    from stable_baselines3 import PPO
    from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

    env = DummyVecEnv([lambda: Spaces(ROW, limit)] * ENVS)
    env = VecNormalize(env, clip_obs=1.5) if normalise else env
    model = PPO("MlpPolicy", env, n_steps=4, batch_size=12, n_epochs=4, learning_rate=0.05, seed=0, **settings).learn(
        24
    )
    model.save(folder / "model")
    if normalise:
        env.save(folder / "model_vecnormalize.pkl")
    as_run(folder, {"normalize_input": normalise})
    return model, env


@pytest.mark.parametrize(
    "settings",
    [
        {"limit": 0.2, "policy_kwargs": {"activation_fn": torch.nn.ELU, "net_arch": {"pi": [4, 3], "vf": [2]}}},
        {"normalise": False, "limit": 100.0},
        {"limit": 2.0, "use_sde": True, "policy_kwargs": {"squash_output": True, "net_arch": [4]}},
    ],
    ids=["clipped", "defaults", "squashed"],
)
def test_an_sb3_run_gives_sb3_s_actions(settings, tmp_path):
    model, env = sb3_run(tmp_path, **settings)
    seen = batch(policy=6 * torch.rand(ENVS, 6))
    scaled = env.normalize_obs(seen["policy"].numpy()) if settings.get("normalise", True) else seen["policy"].numpy()

    assert actor(tmp_path, seen)(seen).numpy() == pytest.approx(model.predict(scaled, deterministic=True)[0], abs=1e-6)
    assert read(tmp_path).gaussian == ("use_sde" not in settings)
    with pytest.raises(InputError, match="does not fit"):
        actor(tmp_path, batch(policy=torch.ones(ENVS, 1)))


def test_sb3_s_pickles_are_never_run_and_its_normaliser_is_never_left_out(tmp_path):
    sb3_run(tmp_path)
    marker, statistics = tmp_path / "ran", tmp_path / "model_vecnormalize.pkl"
    with zipfile.ZipFile(tmp_path / "model.zip") as archive:
        files = {name: archive.read(name) for name in archive.namelist()}

    def with_code_in(*keys):
        data = json.loads(files["data"])
        for key in keys:
            data[key][":serialized:"] = base64.b64encode(pickle.dumps(RunsCode(marker))).decode()
        with zipfile.ZipFile(tmp_path / "model.zip", "w") as archive:
            for name, content in (files | {"data": json.dumps(data)}).items():
                archive.writestr(name, content)
        return tmp_path

    with pytest.raises(InputError, match="Cannot read the action space"):
        read(with_code_in("action_space"))
    assert list(read(with_code_in("policy_class", "lr_schedule")).other_files) == [statistics.name]
    shutil.copy(tmp_path / "model.zip", tmp_path / "model_12_steps.zip")
    with pytest.raises(InputError, match=r"model_vecnormalize_12_steps\.pkl, are not beside it"):
        read(tmp_path / "model_12_steps.zip")
    for content in (pickle.dumps(RunsCode(marker)), statistics.read_bytes()[:200]):
        statistics.write_bytes(content)
        with pytest.raises(InputError, match="is not what VecNormalize saves"):
            read(tmp_path)
    assert not marker.exists()


def exported(path, kind, *, dynamo=False):
    """An rsl_rl network, exported as its runner does, and observations for it."""
    from rsl_rl import models

    seen = [batch(policy=torch.randn(ENVS, 6), image=torch.rand(ENVS, 3, 6, 6)) for _ in range(4)]
    settings = {
        "MLPModel": {},
        "RNNModel": {"rnn_hidden_dim": 4, "rnn_num_layers": 2},
        "CNNModel": {"cnn_cfg": {"output_channels": [2], "kernel_size": 3}},
    }[kind]
    groups = {"actor": ["policy", "image"] if kind == "CNNModel" else ["policy"]}
    model = getattr(models, kind)(seen[0], groups, "actor", ACTIONS, [4], obs_normalization=True, **settings)
    model.update_normalization(seen[0])
    graph = model.eval().as_onnx(verbose=False).eval()
    names = {"input_names": graph.input_names, "output_names": graph.output_names}
    path.parent.mkdir(exist_ok=True)
    torch.onnx.export(graph, graph.get_dummy_inputs(), path, opset_version=18, dynamo=dynamo, **names)
    return model.requires_grad_(False), seen


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", ["MLPModel", "RNNModel", "CNNModel"])
def test_an_onnx_file_gives_the_actions_of_the_network_that_was_exported(kind, tmp_path):
    model, seen = exported(path := tmp_path / "policy.onnx", kind)
    policy = actor(path, seen[0])
    policy.reset(torch.ones(ENVS, dtype=torch.bool))

    for step, observations in enumerate(seen):
        torch.testing.assert_close(policy(observations), model(observations), atol=1e-5, rtol=1e-4)
        for each in (policy, model):
            each.reset(torch.arange(ENVS) == step)
    with pytest.raises(InputError, match=r"has the shape \(6,\), and policy has \(5,\)"):
        actor(path, batch(policy=torch.ones(ENVS, 5), image=seen[0]["image"]))


@pytest.mark.filterwarnings("ignore")
def test_an_onnx_file_in_a_run_is_clipped_as_in_training_and_reads_only_its_own_folder(tmp_path):
    import onnx

    model, seen = exported(path := tmp_path / "exported/policy.onnx", "MLPModel")
    as_run(tmp_path, {"clip_actions": 0.1})
    onnx.save(onnx.load(path), path, save_as_external_data=True, location="policy.onnx.data", size_threshold=0)

    torch.testing.assert_close(actor(path, seen[0])(seen[0]), model(seen[0]).clamp(-0.1, 0.1))
    assert list(read(path).other_files) == ["policy.onnx.data"]

    graph = onnx.load(path, load_external_data=False)
    for entry in (entry for tensor in graph.graph.initializer for entry in tensor.external_data):
        entry.value = "../weights" if entry.key == "location" else entry.value
    Path(f"{path}.data").rename(tmp_path / "weights")
    for content in (graph.SerializeToString(), path.read_bytes(), b"", b"not a model"):
        path.write_bytes(content)
        with pytest.raises(InputError, match="is truncated, lacks the file of weights"):
            read(path)
