"""Parts modelled as in a CAD program, in millimetres, with none of the package's own geometry."""

import math

import numpy as np
import trimesh
from manifold3d import CrossSection, Manifold
from scipy.spatial.transform import Rotation

MM_IN = {"mm": 1.0, "cm": 10.0, "m": 1000.0, "in": 25.4}


def rod(diameter, low, high, sides=48, chamfer=0.0):
    """A cylinder on the z axis. A chamfer above 0 breaks its top edge, and one below 0 flares its foot."""
    r, c = diameter / 2, abs(chamfer)
    foot = [(r + c, low), (r, low + c)] if chamfer < 0 else [(r, low)]
    top = [(r, high - c), (r - c, high)] if chamfer > 0 else [(r, high)]
    return CrossSection([[(0, low), *foot, *top, (0, high)]]).revolve(sides)


def block(x, y, z):
    """A box, from its range along each axis."""
    low, high = np.transpose([x, y, z])
    return Manifold.cube(high - low).translate(low)


def outline(teeth, module, angle_deg=20.0, shift=0.0, backlash=0.1, points=8):
    """Each flank is the path of a string's end as it unwinds from the base circle."""
    angle, pitch = math.radians(angle_deg), module * teeth / 2
    base, root, tip = pitch * math.cos(angle), pitch + (shift - 1.25) * module, pitch + (shift + 1) * module

    def unwound(radius):
        turn = np.sqrt(np.maximum(0, (radius / base) ** 2 - 1))
        return base * (1 - 1j * turn) * np.exp(1j * turn)

    thickness = module * (math.pi / 2 + 2 * shift * math.tan(angle) - backlash / 2)
    flank = unwound(np.linspace(max(base, root), tip, points))
    flank = np.append([root] if root < base else [], flank)
    flank = flank * np.exp(-1j * (np.angle(unwound(pitch)) + thickness / 2 / pitch))
    return repeated(np.append(flank, flank[::-1].conj()), teeth)


def repeated(tooth, count):
    """The section of a wheel, from one tooth's corners as complex numbers."""
    ring = (np.exp(1j * math.tau * np.arange(count) / count)[:, None] * np.asarray(tooth)).ravel()
    return CrossSection([np.stack([ring.real, ring.imag], axis=1)])


def gear(teeth=20, module=1.0, bore=10.0, face=10.0, hub=16.0, height=20.0, chamfer=0.4, sides=48, **form):
    body = outline(teeth, module, **form).extrude(face)
    if hub:
        body += rod(hub, 1, height, sides)
    return body - rod(bore, 0, height + face, sides, -chamfer)


def base(places, shaft=9.5, height=20.0, margin=35.0):
    """A plate 6 mm thick, with its top at z = 0 and a mounting hole in a corner."""
    low, high = np.min(places, axis=0) - margin, np.max(places, axis=0) + margin
    plate = block((low[0], high[0]), (low[1], high[1]), (-6, 0)) - rod(4, -7, 1).translate((*(low + 6), 0))
    diameters = np.broadcast_to(shaft, len(places))
    for place, diameter in zip(places, diameters, strict=True):
        plate += rod(diameter, -1, height, chamfer=0.8).translate((*place, 0))
    return plate


def gear_set(module=1.0, teeth=(60, 40, 20), hubs=(35, 30, 16), shaft=9.5):
    """Three gears, their base, and the places of its shafts."""
    places = [(-module * (teeth[0] + teeth[1]) / 2, 0), (0, 0), (module * (teeth[1] + teeth[2]) / 2, 0)]
    gears = [gear(count, module, hub=hub, backlash=0.3) for count, hub in zip(teeth, hubs, strict=True)]
    return gears, base(places, shaft), places


def triangles(*solids):
    meshes = [solid.to_mesh64() for solid in solids]
    return np.vstack([np.asarray(mesh.vert_properties)[np.asarray(mesh.tri_verts)] for mesh in meshes])


def spoiled(corners, seed, missing=0.02):
    """In any pose and far from the origin, with triangles missing, repeated and facing inwards."""
    random = np.random.default_rng(seed)
    corners = corners[random.random(len(corners)) >= missing]
    corners = np.vstack([corners, corners[::37]])
    corners = np.where(random.random((len(corners), 1, 1)) < 0.1, corners[:, ::-1], corners)
    return corners @ Rotation.random(random_state=seed).as_matrix().T + random.uniform(-500, 500, 3)


def save(path, part, unit="mm", file_type=None):
    """Write a solid or its triangles as ``stl``, ``stl_ascii`` or ``obj``, by default as the name says."""
    corners = (triangles(part) if isinstance(part, Manifold) else part) / MM_IN[unit]
    mesh = trimesh.Trimesh(**trimesh.triangles.to_kwargs(corners), process=False)
    content = mesh.export(file_type=file_type or path.suffix[1:].lower())
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def save_set(folder, **sizes):
    """The files of :func:`gear_set`, the base's last."""
    gears, plate, _ = gear_set(**sizes)
    folder.mkdir(exist_ok=True)
    names = ("first", "second", "third", "base")
    return [save(folder / f"{name}.stl", part) for name, part in zip(names, [*gears, plate], strict=True)]
