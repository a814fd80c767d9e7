"""Whether anything short of finishing pays better than finishing. Never imports :mod:`assembly_lab.tasks`."""

from assembly_lab.audit.api import audit
from assembly_lab.audit.find import load_find

__all__ = ["audit", "load_find"]
