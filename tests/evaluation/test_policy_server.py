"""A policy behind a real WebSocket server on the loopback address, which speaks openpi's protocol."""

import contextlib
import json
import threading

import msgpack
import numpy as np
import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from assembly_lab.errors import InputError
from assembly_lab.results import load_result
from assembly_lab.results.journal import Journal


def pack(array):
    return {b"__ndarray__": True, b"data": array.tobytes(), b"dtype": array.dtype.str, b"shape": array.shape}


def unpack(item):
    return np.ndarray(item[b"shape"], item[b"dtype"], item[b"data"]) if b"__ndarray__" in item else item


class Server:
    """Answers with what ``act`` returns: text as an error, and ``None`` by hanging up."""

    def __init__(self, act, metadata):
        self.act, self.metadata, self.requests, self.closing = act, metadata, [], threading.Event()
        self.server = serve(self.handle, "127.0.0.1", 0, compression=None)
        self.url = f"ws://127.0.0.1:{self.server.socket.getsockname()[1]}"
        threading.Thread(target=self.server.serve_forever, daemon=True).start()

    def handle(self, connection):
        with contextlib.suppress(ConnectionClosed):
            connection.send(msgpack.packb(self.metadata))
            for message in connection:
                self.requests.append(request := msgpack.unpackb(message, object_hook=unpack))
                if (reply := self.act(request)) is None:
                    return
                connection.send(reply if isinstance(reply, str | bytes) else msgpack.packb(reply, default=pack))

    def stop(self):
        self.closing.set()
        self.server.shutdown()


@pytest.fixture
def server():
    with contextlib.ExitStack() as running:

        def start(act=lambda _: {"actions": np.ones((3, 1), np.float32)}, name="forward"):
            started = Server(act, {"name": name})
            running.callback(started.stop)
            return started

        yield start


def endings(rows):
    return [(row["start_id"], row["outcome"], row["steps"]) for row in rows]


def test_each_env_uses_up_its_own_chunk_and_drops_it_when_its_episode_ends(server, evaluate_puck, reference):
    # The fourth action of a chunk would turn back, and is never used.
    served = server(lambda _: {"actions": np.array([[1.0], [1.0], [1.0], [-1.0]]), "server_timing": {}})
    result = evaluate_puck(served.url, episodes=11, num_envs=4, prompt="slide", chunk_steps=3)

    assert endings(result.episodes) == endings(reference.episodes[:11])
    for row in result.episodes:
        asked = [request for request in served.requests if request["episode"] == row["episode"]]
        assert [request["step"] for request in asked] == list(range(0, row["steps"], 3))
        for key in ("observation/state", "observation/policy", "observation/policy/to_goal"):
            assert asked[0][key] == pytest.approx([10 * row["distance_m"]], abs=1e-4)
    assert {request["prompt"] for request in served.requests} == {"slide"}
    record = {"prompt": "slide", "chunk_steps": 3, "metadata": {"name": "forward"}}
    assert (result.manifest["policy"]["name"], result.manifest["policy"]["server"]) == (served.url, record)


def test_a_server_that_hangs_up_and_comes_back_changes_no_episode(server, evaluate_puck, reference):
    served = server(lambda _: None if len(served.requests) == 20 else {"actions": [1.0]})

    assert endings(evaluate_puck(served.url, episodes=6, num_envs=3).episodes) == endings(reference.episodes[:6])


FAULTS = {
    "did not answer in 1 s": lambda served: served.closing.wait(30) and None,
    "Lost the server": lambda served: served.stop(),
    "actions of shape (3, 2)": lambda _: {"actions": np.ones((3, 2))},
    "failed:\nKeyError: 'observation/image'": lambda _: "KeyError: 'observation/image'",
    "answered with the keys ['action']": lambda _: {"action": np.ones(1)},
    "does not speak openpi's protocol": lambda _: {"actions": pack(np.ones(1)) | {b"dtype": "|O"}},
}


@pytest.mark.parametrize(
    "message", [pytest.param(message, marks=[pytest.mark.slow] * (n > 2)) for n, message in enumerate(FAULTS)]
)
def test_a_fault_of_the_server_loses_no_finished_episode(message, server, cli, reference, tmp_path):
    served = server(lambda asked: FAULTS[message](served) if asked["episode"] == 4 else {"actions": np.ones((3, 1))})
    options = ["--task", "Puck", "--episodes", 6, "--num_envs", 2, "--device", "cpu", "--server_timeout", 1]
    failed = cli("evaluate", *options, "--policy", served.url, "--prompt", "slide", "--output", "result")
    kept = set(Journal(tmp_path / "result").rows())

    assert failed.status == 2
    assert message in failed.err
    assert f"The {len(kept)} finished episodes are kept" in failed.err
    assert kept >= {0, 2}

    other, again = server(name="another"), server()
    assert "policy.server.metadata.name" in cli("evaluate", "--resume", "result", "--policy", other.url).err
    assert cli("evaluate", "--resume", "result", "--policy", again.url, "--device", "cpu").status == 0
    assert {(request["episode"], request["prompt"]) for request in again.requests} == {
        (episode, "slide") for episode in set(range(6)) - kept
    }
    assert endings(load_result("result").episodes) == endings(reference.episodes[:6])


def test_bad_use_is_refused_before_the_simulator_starts(server, evaluate_puck, reference, tmp_path):
    (stopped := server()).stop()
    with pytest.raises(InputError, match="No policy server answers"):
        evaluate_puck(stopped.url)
    with pytest.raises(InputError, match="Write ws://HOST:PORT"):
        evaluate_puck(stopped.url.replace("ws", "http"))
    with pytest.raises(InputError, match="belong to --policy ws://"):
        evaluate_puck("zero", prompt="slide")


def test_only_an_address_on_this_machine_may_come_from_a_file(reference, tmp_path):
    from assembly_lab.runtime.request import Request, repeating

    def repeat(name):
        served = {"kind": "server", "name": name, "server": {"prompt": "slide", "chunk_steps": 2, "metadata": {}}}
        path = tmp_path / "manifest.json"
        path.write_text(json.dumps(reference.manifest | {"policy": reference.manifest["policy"] | served}))
        return repeating(Request(), path, tmp_path)  # This only reads the file, and connects to nothing.

    assert (repeat("ws://localhost:1").prompt, repeat("ws://[::1]:1").chunk_steps) == ("slide", 2)
    with pytest.raises(InputError, match="which a file may not choose"):
        repeat("ws://policy.invalid:1")
