"""Configs of the action terms, which Isaac Lab imports by name once the simulator has launched."""

from __future__ import annotations

from isaaclab.managers import ActionTermCfg
from isaaclab.utils import configclass


@configclass
class ImpedanceActionCfg(ActionTermCfg):
    """See :class:`assembly_lab.mdp.impedance.ImpedanceAction`. Four-tuples are x, y, z (m) and yaw (rad)."""

    class_type: str = "assembly_lab.mdp.impedance:ImpedanceAction"
    asset_name: str = "robot"
    joint_names: str = ".*"
    body_name: str = ""
    tcp_offset_m: float = 0.0
    scale: tuple[float, ...] = (0.003, 0.003, 0.004, 0.04)
    """How far an action of 1 moves the target in one control step."""
    max_lead: tuple[float, ...] = (0.004, 0.004, 0.005, 0.05)
    workspace_low: tuple[float, ...] = (0.35, -0.15, 0.02, -1.5)
    workspace_high: tuple[float, ...] = (0.65, 0.15, 0.15, 1.5)
    stiffness: tuple[float, ...] = (2500.0, 2500.0, 2500.0, 100.0, 100.0, 20.0)
    """N/m along, then N m/rad about, x, y and z."""
    damping: tuple[float, ...] = (200.0, 200.0, 200.0, 4.0, 4.0, 2.0)
    """N s/m along, then N m s/rad about, x, y and z."""
