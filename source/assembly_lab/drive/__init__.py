"""Driving a task by hand from the Viser page. Never imports :mod:`assembly_lab.tasks`."""

from assembly_lab.drive.session import drive

__all__ = ["drive"]
