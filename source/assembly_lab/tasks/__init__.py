"""The tasks. Isaac Lab imports this through the ``isaaclab.tasks`` entry point.

Each ``<task>/config/<arm>/`` package registers its own ids as it is imported.
"""

import importlib
from pathlib import Path

from assembly_lab.compat.launcher import hook_launcher
from assembly_lab.compat.versions import check_isaac_lab

check_isaac_lab()
hook_launcher("assembly_lab.rl.launch:TaskLaunch")

for _init in sorted(Path(__file__).parent.glob("*/config/*/__init__.py")):
    importlib.import_module(".".join([__name__, *_init.parts[-4:-1]]))
