"""Training runs: reading a run folder without running any of it, and restoring its settings."""

from assembly_lab.runs.folder import Run, open_run
from assembly_lab.runs.play import check_agent_for_play, restore_for_play

__all__ = ["Run", "check_agent_for_play", "open_run", "restore_for_play"]
