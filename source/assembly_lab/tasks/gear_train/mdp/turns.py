"""What the cell's controller keeps track of: whose turn it is, and where it believes the gears and the seats to be.

After the start it reads only the arm's encoders and the actions that were sent, so a real cell can do the same.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import torch

from assembly_lab.mdp.actions.gripper import GraspAction
from assembly_lab.mdp.starts import pose_error, start_term
from assembly_lab.quantities import BASE, NO_FRAME, XYZ_M, Quantity
from assembly_lab.tasks.gear_train.layout import GEARS, MIDDLE, layout_of, of_gear
from assembly_lab.tasks.gear_train.mdp.starts import head_start, tray_errors
from assembly_lab.tasks.gear_train.state import seats

if TYPE_CHECKING:
    from assembly_lab.mdp.actions.cfg import GraspActionCfg
    from assembly_lab.tasks.gear_train.state import TrainEnv

ON_HUB_M = 0.002
"""Closing fingers are taken to hold a gear once their width is this near to its hub's."""
EMPTY = 0.95
"""Fingers that get this share of the way from the hub's width to their target have closed on nothing."""
AT_SEAT_M = 0.015
"""Sideways, from the estimate of the seat."""
PAST_EDGE = 0.75
"""A gear under this share of the height of the last edge in its way, teeth or shaft, would fall onto its seat."""

_EACH_GEAR = "A row for each gear, in their order along the train. Only an episode's first step reads it."
GEAR_ESTIMATES = Quantity(
    "gear_estimates", "m", BASE, f"Where the centre of each gear's lower face lies on the tray. {_EACH_GEAR}", XYZ_M
)
SEAT_ESTIMATES = Quantity(
    "seat_estimates", "m", BASE, f"Where that point is to come to rest on the base. {_EACH_GEAR}", XYZ_M
)
PAYLOAD = Quantity("payload_n", "N", BASE, "The weight of the held gear. It replaces the controller's payload_n.")
PLACED = Quantity("gears_placed", "count", NO_FRAME, "How many gears it has let go at the estimates of their seats.")


class TurnTakingGrasp(GraspAction):
    """The gripper's action. The turn passes when it lets a gear go at the estimate of its seat."""

    def __init__(self, cfg: GraspActionCfg, env: TrainEnv) -> None:
        super().__init__(cfg, env)
        self._layout = layout_of(env)
        self.open_width_m = min(self.open_width_m, self._layout.open_width_m)
        self.turn = torch.zeros(self.num_envs, dtype=torch.long, device=self.device)
        """How many gears it has let go at their seats."""
        self._gears = torch.zeros(self.num_envs, len(GEARS), 3, device=self.device)
        self._seats = torch.zeros_like(self._gears)

    def gear(self) -> torch.Tensor:
        """The index of the gear whose turn it is, or of the last one."""
        return self._layout.order[self.turn.clamp(max=len(GEARS) - 1)]

    def finished(self) -> torch.Tensor:
        return self.turn == len(GEARS)

    def slack(self) -> torch.Tensor:
        """How much wider the fingers are than the hub of that gear (m)."""
        return self.width() - self._layout.hub_m[self.gear()]

    def holding(self) -> torch.Tensor:
        """Whether the fingers are closing, and are as far apart as that hub is wide."""
        slack = self.slack()
        return self.closing() & (slack < ON_HUB_M) & (slack > -EMPTY * 2 * self.squeeze_m) & ~self.finished()

    def payload_n(self) -> torch.Tensor:
        """The nominal weight of what it holds."""
        return -self._env.cfg.sim.gravity[2] * self._layout.mass_kg[self.gear()] * self.holding()

    def face(self) -> torch.Tensor:
        """Where that gear's lower face would be in a perfect grip (m), in the env's frame, shape (num_envs, 3)."""
        face = self._env.hand.tcp_pose()[:, :3]
        face[:, 2] -= self._layout.grip_m[self.gear()]
        return face

    def goal(self) -> torch.Tensor:
        """The estimate of that gear's seat while it is held, and otherwise of the gear; shape (num_envs, 3)."""
        return of_gear(torch.where(self.holding()[:, None, None], self._seats, self._gears), self.gear())

    def skyline(self) -> torch.Tensor:
        """The height of :meth:`face` at which the gear that it holds, or else the fingertips, would hit nothing."""
        floor = self._seats[:, 0, 2].maximum(self._layout.tray[2])
        return floor + self._layout.tallest_m - self._layout.fingertip_m[self.gear()] * ~self.holding()

    def process_actions(self, actions: torch.Tensor) -> None:
        held, gear, face = self.holding(), self.gear(), self.face()
        in_hand = held[:, None] & (torch.arange(len(GEARS), device=self.device) == gear[:, None])
        self._gears[:] = torch.where(in_hand[..., None], face[:, None], self._gears)
        offset = face - of_gear(self._seats, gear)
        last_edge = torch.where(gear == MIDDLE, self._layout.teeth_top_m, self._layout.shaft_m[gear])
        at_seat = (offset[:, :2].norm(dim=1) < AT_SEAT_M) & (offset[:, 2] < last_edge * PAST_EDGE)
        self.part_width_m[:, 0] = self._layout.hub_m[gear]
        super().process_actions(actions)
        self.turn += held & at_seat & ~self.closing()
        self._env.action_manager.get_term("arm").payload_n[:, 0] = self.payload_n()

    def commands(self) -> dict[Quantity, torch.Tensor]:
        payload = self._env.action_manager.get_term("arm").payload_n
        return super().commands() | {PAYLOAD: payload, PLACED: self.turn[:, None].float()}

    def reset(self, env_ids: torch.Tensor | slice) -> None:
        """Take the one look at the tray and the base that an episode has."""
        env, start = self._env, start_term(self._env)
        values = dict(zip(start.names, start.values.T, strict=True))
        origins = env.scene.env_origins[:, None]
        self._gears[env_ids] = GEAR_ESTIMATES.read(lambda: env.state.position - origins - tray_errors(values))[env_ids]
        self._seats[env_ids] = SEAT_ESTIMATES.read(lambda: seats(env) - origins - pose_error(env)[:, None])[env_ids]
        self.turn[env_ids], carrying = (each[env_ids] for each in head_start(values))
        self.assume(env_ids, -carrying[:, None].float())
        env.action_manager.get_term("arm").payload_n[env_ids, 0] = self.payload_n()[env_ids]


def turns_of(env: TrainEnv) -> TurnTakingGrasp:
    """The task's gripper action."""
    return env.action_manager.get_term("gripper")
