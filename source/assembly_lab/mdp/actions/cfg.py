"""Configs of the action terms, which Isaac Lab imports by name once the simulator has launched.

The gains come from the arm's description, and the workspace from the task.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from isaaclab.managers import ActionTermCfg
from isaaclab.utils import configclass

if TYPE_CHECKING:
    from assembly_lab.robots.arm import CartesianArm


class Workspace(NamedTuple):
    """The bounds of the target, with an entry for each action."""

    low: tuple[float, ...]
    high: tuple[float, ...]


@configclass
class TargetActionCfg(ActionTermCfg):
    """See :class:`.targets.TargetAction`. Each tuple has an entry for each action."""

    asset_name: str = "robot"
    scale: tuple[float, ...] = ()
    """How far an action of 1 moves the target in one control step."""
    max_lead: tuple[float, ...] = ()
    workspace_low: tuple[float, ...] = ()
    workspace_high: tuple[float, ...] = ()


@configclass
class CartesianActionCfg(TargetActionCfg):
    """See :class:`.cartesian.CartesianAction`. The actions are x, y, z (m) and yaw (rad)."""

    scale: tuple[float, ...] = (0.003, 0.003, 0.003, 0.04)
    max_lead: tuple[float, ...] = (0.004, 0.004, 0.004, 0.05)
    joint_names: str = ""
    body_name: str = ""
    tcp_offset_m: float = 0.0
    stiffness: tuple[float, ...] = ()
    """N/m along x, y and z, then N m/rad about each axis on which the hand yields."""
    damping: tuple[float, ...] = ()
    """N s/m, then N m s/rad."""
    payload_kg: float | None = None
    """The controller carries this weight at the TCP, and the spring the rest of a held part's. ``None``: the task's."""


@configclass
class ImpedanceActionCfg(CartesianActionCfg):
    """See :class:`.impedance.ImpedanceAction`. The hand yields about x, y and z."""

    class_type: str = "assembly_lab.mdp.actions.impedance:ImpedanceAction"


@configclass
class AdmittanceActionCfg(CartesianActionCfg):
    """See :class:`.admittance.AdmittanceAction`. The hand yields about z. The scene needs the ``wrist`` sensor."""

    class_type: str = "assembly_lab.mdp.actions.admittance:AdmittanceAction"
    inertia: tuple[float, ...] = (10.0, 10.0, 10.0, 0.08)
    """Of the virtual mass: kg along x, y and z, then kg m^2 about z.

    Keep it near the arm's own mass as felt at the hand. With much less, the hand hammers on whatever it presses.
    """


@configclass
class ServoActionCfg(TargetActionCfg):
    """See :class:`.servo.ServoAction`: azimuth, radius (m), height (m), pitch, roll and jaw (rad)."""

    class_type: str = "assembly_lab.mdp.actions.servo:ServoAction"
    scale: tuple[float, ...] = (0.04, 0.01, 0.01, 0.1, 0.1, 0.1)
    max_lead: tuple[float, ...] = (0.08, 0.02, 0.02, 0.2, 0.2, 0.2)


@configclass
class TorqueJointActionCfg(ImpedanceActionCfg):
    """See :class:`.joint.TorqueJointAction`. The actions are the arm's joints (rad)."""

    class_type: str = "assembly_lab.mdp.actions.joint:TorqueJointAction"
    joint_stiffness: tuple[float, ...] = ()
    joint_damping: tuple[float, ...] = ()


@configclass
class ServoJointActionCfg(TargetActionCfg):
    """See :class:`.joint.ServoJointAction`. The actions are the arm's joints and the jaw (rad)."""

    class_type: str = "assembly_lab.mdp.actions.joint:ServoJointAction"


@configclass
class GraspActionCfg(ActionTermCfg):
    """See :class:`.gripper.GraspAction`."""

    class_type: str = "assembly_lab.mdp.actions.gripper:GraspAction"
    asset_name: str = "robot"
    force_n: float = 20.0
    """With which each finger presses."""


@configclass
class HybridCfg(TargetActionCfg):
    """See :class:`.hybrid.HybridAction`."""

    controller: str = ""
    """As ``module:name``: maps the task's state to how far the target should lead the hand."""
    estimate_error: tuple[float, ...] = (0.0, 0.0, 0.0, 0.0)
    """The bounds of the uniform error in the part's x, y, z (m) and yaw (rad), which is fixed for an episode."""
    authority: float = 0.3
    """The largest correction, as a share of a full task-space action."""


@configclass
class HybridImpedanceActionCfg(ImpedanceActionCfg, HybridCfg):
    class_type: str = "assembly_lab.mdp.actions.hybrid:HybridImpedanceAction"


@configclass
class HybridAdmittanceActionCfg(AdmittanceActionCfg, HybridCfg):
    class_type: str = "assembly_lab.mdp.actions.hybrid:HybridAdmittanceAction"


@configclass
class HybridServoActionCfg(ServoActionCfg, HybridCfg):
    class_type: str = "assembly_lab.mdp.actions.hybrid:HybridServoAction"


def action[Cfg: TargetActionCfg](kind: type[Cfg], workspace: Workspace, **fields: object) -> Cfg:
    """An action's config, with its workspace."""
    return kind(workspace_low=workspace.low, workspace_high=workspace.high, **fields)


def cartesian_action[Cfg: CartesianActionCfg](
    kind: type[Cfg], arm: CartesianArm, workspace: Workspace, **fields: object
) -> Cfg:
    """An action's config, with its workspace and the arm's joints, tool point and gains."""
    hand = {"joint_names": arm.joint_pattern, "body_name": arm.hand, "tcp_offset_m": arm.tcp_offset_m}
    return action(kind, workspace, **hand, **vars(arm.hand_spring), **fields)
