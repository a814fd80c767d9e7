"""Configs of the action terms, which Isaac Lab imports by name once the simulator has launched."""

from __future__ import annotations

from isaaclab.managers import ActionTermCfg
from isaaclab.utils import configclass


@configclass
class TargetActionCfg(ActionTermCfg):
    """See :class:`assembly_lab.mdp.targets.TargetAction`. Each tuple has an entry for each action."""

    asset_name: str = "robot"
    scale: tuple[float, ...] = ()
    """How far an action of 1 moves the target in one control step."""
    max_lead: tuple[float, ...] = ()
    workspace_low: tuple[float, ...] = ()
    workspace_high: tuple[float, ...] = ()


@configclass
class ImpedanceActionCfg(TargetActionCfg):
    """See :class:`assembly_lab.mdp.impedance.ImpedanceAction`. Four-tuples are x, y, z (m) and yaw (rad)."""

    class_type: str = "assembly_lab.mdp.impedance:ImpedanceAction"
    joint_names: str = ".*"
    body_name: str = ""
    tcp_offset_m: float = 0.0
    scale: tuple[float, ...] = (0.003, 0.003, 0.003, 0.04)
    max_lead: tuple[float, ...] = (0.004, 0.004, 0.004, 0.05)
    workspace_low: tuple[float, ...] = (0.35, -0.15, 0.02, -1.5)
    workspace_high: tuple[float, ...] = (0.65, 0.15, 0.15, 1.5)
    stiffness: tuple[float, ...] = (2500.0, 2500.0, 2500.0, 100.0, 100.0, 20.0)
    """N/m along, then N m/rad about, x, y and z."""
    damping: tuple[float, ...] = (200.0, 200.0, 200.0, 4.0, 4.0, 2.0)
    """N s/m along, then N m s/rad about, x, y and z."""


@configclass
class ServoActionCfg(TargetActionCfg):
    """See :class:`assembly_lab.mdp.servo.ServoAction`: azimuth, radius (m), height (m), pitch, roll and jaw (rad)."""

    class_type: str = "assembly_lab.mdp.servo:ServoAction"
    scale: tuple[float, ...] = (0.04, 0.01, 0.01, 0.1, 0.1, 0.1)
    max_lead: tuple[float, ...] = (0.08, 0.02, 0.02, 0.2, 0.2, 0.2)
    workspace_low: tuple[float, ...] = (-0.8, 0.1, 0.008, -0.3, -1.0, -0.1)
    workspace_high: tuple[float, ...] = (1.3, 0.38, 0.24, 1.7, 1.0, 0.8)
