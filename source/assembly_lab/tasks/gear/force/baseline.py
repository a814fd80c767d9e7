"""A classical controller with the actor's senses and no others: touch, search, wiggle."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING

import torch

from assembly_lab.mdp import motions

if TYPE_CHECKING:
    from assembly_lab.tasks.gear.state import GearEnv

APPROACH, SEARCH, ON_SHAFT, WIGGLE, MESHED = range(5)
TOUCH_N = 2.0
"""The rise in the upward force, over its mean in free air, that counts as a touch."""
BLOCKED_N = 6.0
HEIGHT_ERROR_M = 0.0032
"""A little more than the most by which the estimate and the grip together put the gear's height out."""
DROP_M = 0.0008
"""The gear is past an edge when it is this far under where it touched it."""
CHAMFER_DROP_M = 0.0003
SEARCH_LEAD_M = 0.004
SEATED_SPEED_M_S, SEATED_N = 0.003, 3.0
WEIGHT_SMOOTHING, PUSH_SMOOTHING, SIDE_SMOOTHING = 0.2, 0.6, 0.25
"""The newest reading's share in each running mean. The touch hops between the two ends of the tip's overlap."""


class TouchSearchWiggle:
    """Touches the shaft's tip, slides towards where the wrist feels it, and turns to and fro until the teeth mesh.

    While it runs it reads only the newest frame of the ``policy`` observations. It knows the parts' drawings.
    """

    def __init__(self, env: GearEnv) -> None:
        self._parts, self._descend = env.cfg.parts, motions.Descent(env.cfg.parts, env.step_dt)
        self._scale = env.action_manager.get_term("arm").scale
        self._read = _NewestFrame(env)
        self._phase = torch.zeros(env.num_envs, dtype=torch.long, device=env.device)
        self._push, self._touch_height, self._touch_yaw, self._turning_back = torch.zeros(
            4, env.num_envs, device=env.device
        )
        self._seated = torch.zeros_like(self._phase, dtype=torch.bool)
        self._side = torch.zeros(env.num_envs, 2, device=env.device)
        self._nominal_weight = -env.cfg.sim.gravity[2] * self._parts.mass_kg
        self._weight = torch.full_like(self._push, self._nominal_weight)

    def reset(self, dones: torch.Tensor) -> None:
        for memory in (self._phase, self._push, self._turning_back, self._seated):
            memory.masked_fill_(dones.bool(), 0)
        self._weight.masked_fill_(dones.bool(), self._nominal_weight)

    def __call__(self, observations: Mapping[str, torch.Tensor]) -> torch.Tensor:
        seen = self._read(observations["policy"])
        offset, yaw, lead = seen["hand_offset"], seen["hand_yaw"][:, 0], seen["target_lead"] * self._scale
        height = offset[:, 2]
        touching = self._feel(seen["wrist_wrench"], height)
        self._advance(touching, height, yaw)
        phase = self._phase

        sideways, turn = motions.approach(offset, yaw, lead)
        yielding = -motions.SEEK_GAIN * lead
        yielding[:, 1] += motions.SEEK_GAIN * motions.TURN_LEAN_M * (phase == WIGGLE) * (1 - 2 * self._turning_back)
        sideways = torch.where((phase == SEARCH)[:, None], motions.slide(self._search_lead(height), lead), sideways)
        sideways = torch.where((phase > SEARCH)[:, None], yielding[:, :2], sideways)
        turn = torch.where(phase == WIGGLE, self._wiggle(yaw), torch.where(phase == APPROACH, turn, yielding[:, 3]))
        down = self._descend(height, phase >= ON_SHAFT, phase == MESHED, self._push, lead)

        still = seen["hand_velocity"][:, 2].abs() < SEATED_SPEED_M_S
        self._seated = (height < HEIGHT_ERROR_M) & (self._seated | (still & (self._push > SEATED_N)))
        motion = torch.cat([sideways, down[:, None], turn[:, None]], dim=1) / self._scale
        return torch.cat([motion.clamp(-1.0, 1.0), torch.where(self._seated, 1.0, -1.0)[:, None]], dim=1)

    def _feel(self, wrench: torch.Tensor, height: torch.Tensor) -> torch.Tensor:
        """Weigh the gear while it is clear of the shaft, smooth the readings, and say whether it is touching."""
        clear = (self._phase == APPROACH) & (height > self._parts.shaft_height_m + HEIGHT_ERROR_M)
        self._weight.lerp_(-wrench[:, 2], WEIGHT_SMOOTHING * clear)
        push = wrench[:, 2] + self._weight
        self._push.lerp_(push, PUSH_SMOOTHING)
        # The shaft's tip pushes up on the gear's face, so the torque says on which side of the bore it is.
        self._side.lerp_(torch.stack([-wrench[:, 4], wrench[:, 3]], dim=1), SIDE_SMOOTHING)
        self._side *= (self._phase == SEARCH)[:, None]
        return ~clear & (push > TOUCH_N)

    def _advance(self, touching: torch.Tensor, height: torch.Tensor, yaw: torch.Tensor) -> None:
        """An edge is touched where it can be, and is past once the gear has dropped, or is lower than it can be."""
        # A rub on the shaft can pass for the teeth. Then the gear meets them when it is thought to be meshed.
        blocked = (self._push > BLOCKED_N) & (height > self._parts.face_width_m - HEIGHT_ERROR_M)
        self._phase = self._phase.masked_fill((self._phase == MESHED) & blocked, ON_SHAFT)
        for above, on, past, edge in (
            (APPROACH, SEARCH, ON_SHAFT, self._parts.shaft_height_m),
            (ON_SHAFT, WIGGLE, MESHED, self._parts.face_width_m),
        ):
            met = (self._phase == above) & touching & (height < edge + HEIGHT_ERROR_M)
            self._touch_height = torch.where(met, height, self._touch_height)
            self._touch_yaw = torch.where(met, yaw, self._touch_yaw)
            dropped = (self._phase == on) & (height < self._touch_height - DROP_M) & ~touching
            under = (self._phase < past) & (height < edge - HEIGHT_ERROR_M)
            self._phase = self._phase.masked_fill(met, on).masked_fill(dropped | under, past)

    def _search_lead(self, height: torch.Tensor) -> torch.Tensor:
        """Towards the shaft, until the gear sinks onto the chamfer, which then centres it."""
        on_tip = height > self._touch_height - CHAMFER_DROP_M
        return SEARCH_LEAD_M * torch.nn.functional.normalize(self._side, dim=1) * on_tip[:, None]

    def _wiggle(self, yaw: torch.Tensor) -> torch.Tensor:
        """Forwards by a little more than a tooth from where the teeth touched, then back, and so on."""
        turned = (yaw - self._touch_yaw) * self._parts.teeth / math.tau
        self._turning_back = self._turning_back.masked_fill(turned > 1.2, 1.0).masked_fill(turned < 0.0, 0.0)
        return motions.TURN_STEP_RAD * (1 - 2 * self._turning_back)


class _NewestFrame:
    """Splits the ``policy`` observations into each term's newest value, in its own units."""

    def __init__(self, env: GearEnv) -> None:
        manager = env.observation_manager
        self._terms: dict[str, tuple[slice, torch.Tensor]] = {}
        end = 0
        for name, (width,) in zip(manager.active_terms["policy"], manager.group_obs_term_dim["policy"], strict=True):
            term = getattr(manager.cfg.policy, name)
            end += width
            scale = torch.as_tensor(1.0 if term.scale is None else term.scale, device=env.device)
            self._terms[name] = (slice(end - width // max(1, term.history_length), end), scale)

    def __call__(self, observations: torch.Tensor) -> dict[str, torch.Tensor]:
        return {name: observations[:, columns] / scale for name, (columns, scale) in self._terms.items()}
