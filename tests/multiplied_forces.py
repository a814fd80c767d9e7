"""Gives a CPU's contact sensors the fault that PhysX has on a GPU. The physics itself is untouched."""

import torch
import warp as wp
from isaaclab_ov.sensors.contact_sensor.contact_sensor import ContactSensor

from assembly_lab.compat import contact_forces

FIXTURES = ("Base", "Table", "Tray", "Rack", "Floor")


def multiply_forces(monkeypatch, multiples):
    """Multiply what each rigid object reads from fixtures, by ``multiples`` in turn over the envs and the ticks.

    Returns a dict of each sensor to its true net force and force matrix, a pair for each tick.
    """
    fetch, truth = ContactSensor._fetch_ovphysx_buffers, {}

    def faulty(sensor, *args, **kwargs):
        fetch(sensor, *args, **kwargs)
        if "Robot" in sensor.cfg.prim_path or "Lever" in sensor.cfg.prim_path:
            return
        nets = [wp.to_torch(sensor._net_normal_forces_flat_buf), wp.to_torch(sensor._net_friction_forces_flat_buf)]
        ticks = truth.setdefault(sensor, [])
        turn = (torch.arange(len(nets[0])) + len(ticks)) % len(multiples)
        more = torch.tensor(multiples)[turn, None] - 1
        if not (paths := sensor.cfg.filter_prim_paths_expr):
            ticks.append((sum(nets), None))
            for net in nets:
                net += more * net
            return
        each = [wp.to_torch(sensor._normal_force_matrix_flat_buf), wp.to_torch(sensor._friction_force_matrix_flat_buf)]
        ticks.append((sum(nets), sum(each)))
        fixed = torch.tensor([path.endswith(FIXTURES) for path in paths])[:, None]
        for net, matrix in zip(nets, each, strict=True):
            excess = more[:, None] * fixed * matrix
            matrix += excess
            net += excess.sum(dim=1)

    monkeypatch.setattr(ContactSensor, "_fetch_ovphysx_buffers", faulty)
    monkeypatch.setattr(contact_forces, "multiplies_forces", lambda sim: True)
    return truth
