import drawn
import pytest

from assembly_lab.cad.folder import write_folder
from assembly_lab.cad.gear_set import measure_set


@pytest.fixture(scope="session")
def cad_files(tmp_path_factory):
    """Gears of module 1.5 with 36, 27 and 18 teeth, and their base."""
    return drawn.save_set(tmp_path_factory.mktemp("cad"), module=1.5, teeth=(36, 27, 18), hubs=(32, 26, 20), shaft=9.4)


@pytest.fixture(scope="session")
def parts_folder(cad_files, tmp_path_factory):
    folder = tmp_path_factory.mktemp("measured") / "my parts"
    write_folder(measure_set(cad_files), folder)
    return folder


@pytest.fixture(scope="session")
def close_fit_folder(tmp_path_factory):
    """Two gears whose shafts are drawn as thick as their bores. One has a flat."""
    folder = tmp_path_factory.mktemp("close")
    plate = drawn.base([(0, 0), (27, 0)], shaft=10) - drawn.block((4, 6), (-5, 5), (5, 25))
    parts = [drawn.gear(24, hub=18), drawn.gear(30, hub=20), plate]
    write_folder(measure_set([drawn.save(folder / f"{i}.stl", part) for i, part in enumerate(parts)]), folder / "parts")
    return folder / "parts"
