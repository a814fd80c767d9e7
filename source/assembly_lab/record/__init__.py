"""Recording a policy's episodes as a dataset for imitation learning."""

from assembly_lab.record.api import Recording, record

__all__ = ["Recording", "record"]
