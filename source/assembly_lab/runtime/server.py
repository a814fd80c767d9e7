"""A policy in another process, which speaks openpi's protocol.

Over a WebSocket, the server first sends its metadata. It then answers each observation with a chunk of actions, or with
the text of an error. Messages are MessagePack, and an array is a map of its bytes, type and shape.
"""

from __future__ import annotations

import contextlib
import functools
import inspect
import ipaddress
import math
import socket
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import numpy as np
import torch

from assembly_lab.config.fields import brief
from assembly_lab.errors import InputError

if TYPE_CHECKING:
    from tensordict import TensorDict

DEFAULT_TIMEOUT_S = 60.0
MAX_REPLY_BYTES = 64_000_000
_RETRY_S = 0.5


class ServerFault(InputError):
    """The server did not give usable actions. The episodes that had finished still stand."""


@dataclass(frozen=True)
class PolicyServer:
    """Where a policy is served, and how it is asked."""

    url: str
    prompt: str | None = None
    """The instruction that goes with each observation."""
    chunk_steps: int | None = None
    """How many actions of a chunk are used before the server is asked again; by default all."""
    timeout_s: float = DEFAULT_TIMEOUT_S
    """How long one answer may take, with any time that it takes to connect again."""

    def __post_init__(self) -> None:
        try:
            parts = urlsplit(self.url)
            valid = parts.scheme in ("ws", "wss") and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid:
            raise InputError(f"{self.url!r} is not a server's address. Write ws://HOST:PORT.")
        if self.chunk_steps is not None and self.chunk_steps < 1:
            raise InputError(f"--chunk_steps is {self.chunk_steps}, and must be at least 1.")
        if not 0 < self.timeout_s <= 86_400:
            raise InputError(f"--server_timeout is {self.timeout_s}, and must be above 0 and at most a day.")

    @property
    def name(self) -> str:
        """The address without its password or query, which do not belong in a result."""
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"

    @property
    def is_local(self) -> bool:
        host = str(urlsplit(self.url).hostname)
        with contextlib.suppress(ValueError):
            return ipaddress.ip_address(host).is_loopback
        return host == "localhost"

    def metadata(self) -> object:
        """What the server says of itself, as plain data."""
        try:
            with contextlib.closing(_Connection(self, self.timeout_s)) as connection:
                return connection.metadata
        except OSError as error:
            raise ServerFault(f"No policy server answers at {self.name}: {error}. Start it first.") from error


class ServedPolicy:
    """Asks for each env on its own, as the protocol has no batches, and keeps each env's chunk until it is used up.

    Args:
        server: What to ask.
        metadata: What it said of itself before. A server that comes back must say the same.
        terms: For each flat observation group, the width of each of its terms.
        action_dim: Of the env.
        episodes: The episode that each env is running, or a negative number; kept up to date by the caller.
        steps: Likewise, the steps that it has taken.
    """

    def __init__(
        self,
        server: PolicyServer,
        metadata: object,
        terms: dict[str, dict[str, int]],
        action_dim: int,
        episodes: torch.Tensor,
        steps: torch.Tensor,
    ) -> None:
        self._server, self._metadata, self._terms, self._action_dim = server, metadata, terms, action_dim
        self._episodes, self._steps = episodes, steps
        self._chunks: list[deque[np.ndarray]] = [deque() for _ in episodes]
        self._connection: _Connection | None = None

    def __call__(self, observations: TensorDict) -> torch.Tensor:
        actions = np.zeros((len(self._chunks), self._action_dim), dtype=np.float32)
        arrays = functools.cache(lambda: dict(self._arrays(observations)))
        for env, (episode, step) in enumerate(zip(self._episodes.tolist(), self._steps.tolist(), strict=True)):
            if episode < 0:
                continue
            if not self._chunks[env]:
                request = {key: value[env] for key, value in arrays().items()} | {"episode": episode, "step": step}
                prompt = {} if self._server.prompt is None else {"prompt": self._server.prompt}
                self._chunks[env].extend(self._chunk(self._ask(request | prompt))[: self._server.chunk_steps])
            actions[env] = self._chunks[env].popleft()
        return torch.from_numpy(actions)

    def reset(self, dones: torch.Tensor) -> None:
        """The rest of a chunk was meant for the episode that has ended."""
        for env in dones.nonzero()[:, 0].tolist():
            self._chunks[env].clear()

    def close(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def _arrays(self, observations: TensorDict) -> Iterator[tuple[str, np.ndarray]]:
        for group, values in observations.flatten_keys("/").items():
            yield f"observation/{group}", (array := values.cpu().numpy())
            if group == "policy":
                yield "observation/state", array
            widths = self._terms.get(group, {})
            for name, end in zip(widths, np.cumsum(list(widths.values())), strict=True):
                yield f"observation/{group}/{name}", array[:, end - widths[name] : end]

    def _ask(self, request: dict[str, object]) -> object:
        """The simulator waits, so a server that is slow, or that comes back in time, changes no episode."""
        server, lost = self._server, None
        deadline = time.monotonic() + server.timeout_s
        while (left := deadline - time.monotonic()) > 0:
            try:
                if self._connection is None:
                    self._connection = _Connection(server, left)
                    if self._connection.metadata != self._metadata:
                        raise ServerFault(
                            f"The server at {server.name} now sends other metadata: is it another policy?"
                        )
                return self._connection.exchange(request, deadline - time.monotonic())
            except OSError as error:
                self.close()
                if not lost and time.monotonic() < deadline:
                    lost = error
                    print(f"Lost the server at {server.name}. Trying again for {left:.0f} s.", file=sys.stderr)
                time.sleep(max(0.0, min(_RETRY_S, deadline - time.monotonic())))
        if lost:
            raise ServerFault(f"Lost the server at {server.name} ({lost}), for {server.timeout_s:g} s. Start it again.")
        raise ServerFault(
            f"The server at {server.name} did not answer in {server.timeout_s:g} s. Raise --server_timeout."
        )

    def _chunk(self, reply: object) -> np.ndarray:
        wanted = f"The task takes `actions` of shape (steps, {self._action_dim}) or ({self._action_dim},)."
        if not isinstance(reply, dict) or "actions" not in reply:
            found = f"the keys {list(reply)}" if isinstance(reply, dict) else repr(reply)
            raise ServerFault(f"The server at {self._server.name} answered with {brief(found)}. {wanted}")
        try:
            chunk = np.asarray(reply["actions"])
        except ValueError:
            chunk = np.asarray(None)
        if chunk.dtype.kind not in "fiu":
            raise ServerFault(f"The server at {self._server.name} sent actions that are not numbers. {wanted}")
        if chunk.ndim not in (1, 2) or chunk.shape[-1] != self._action_dim or not chunk.size:
            raise ServerFault(f"The server at {self._server.name} sent actions of shape {chunk.shape}. {wanted}")
        return np.atleast_2d(chunk)


class _Connection:
    """Raises ``OSError`` if it cannot be made, breaks or runs out of time, and :class:`ServerFault` for a bad reply."""

    def __init__(self, server: PolicyServer, timeout_s: float) -> None:
        from websockets.exceptions import WebSocketException
        from websockets.sync.client import connect

        self._name = server.name
        # openpi's server does not answer a ping while its policy computes. Isaac Sim's websockets has neither feature.
        off: dict[str, Any] = dict.fromkeys({"proxy", "ping_interval"} & inspect.signature(connect).parameters.keys())
        try:
            self._socket = connect(
                server.url, compression=None, open_timeout=timeout_s, close_timeout=1, max_size=MAX_REPLY_BYTES, **off
            )
        except (WebSocketException, EOFError) as error:
            raise ConnectionError(str(error)) from error
        try:
            self.metadata = _as_json(self.exchange(None, timeout_s))
        except BaseException:
            self.close()
            raise

    def exchange(self, request: dict[str, object] | None, timeout_s: float) -> object:
        """Send a request, if there is one, and return the next message."""
        import msgpack
        from websockets.exceptions import ConnectionClosed

        # Sending has no time limit of its own, and blocks when the server has stopped reading.
        watchdog, deadline = threading.Timer(timeout_s, self._cut), time.monotonic() + timeout_s
        watchdog.start()
        try:
            if request is not None:
                self._socket.send(msgpack.packb(request, default=_packed))
            reply = self._socket.recv()
        except ConnectionClosed as error:
            raise ConnectionError("it sent nothing in time" if time.monotonic() >= deadline else str(error)) from error
        finally:
            watchdog.cancel()
        if isinstance(reply, str):
            raise ServerFault(f"The server at {self._name} failed:\n{reply[-4000:].strip()}")
        try:
            return msgpack.unpackb(reply, object_hook=_unpacked, strict_map_key=False)
        except (ValueError, TypeError, LookupError, OverflowError) as error:
            raise ServerFault(f"The server at {self._name} does not speak openpi's protocol ({error!r}).") from error

    def close(self) -> None:
        self._socket.close()

    def _cut(self) -> None:
        with contextlib.suppress(OSError):
            self._socket.socket.shutdown(socket.SHUT_RDWR)


def _packed(value: np.ndarray) -> dict[bytes, object]:
    return {b"__ndarray__": True, b"data": value.tobytes(), b"dtype": value.dtype.str, b"shape": value.shape}


def _unpacked(item: dict[Any, Any]) -> object:
    if b"__ndarray__" in item:  # frombuffer refuses a type that holds objects.
        return np.frombuffer(item[b"data"], np.dtype(item[b"dtype"])).reshape(item[b"shape"])
    return item[b"data"] if b"__npgeneric__" in item else item


def _as_json(value: object) -> object:
    if isinstance(value, dict):
        return {str(key): _as_json(item) for key, item in value.items()}
    if isinstance(value, np.ndarray):
        return _as_json(value.tolist())
    if isinstance(value, list):
        return list(map(_as_json, value))
    is_plain = isinstance(value, str | int | None) or (isinstance(value, float) and math.isfinite(value))
    return value if is_plain else str(value)
