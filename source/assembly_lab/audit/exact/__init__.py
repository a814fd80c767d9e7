"""The optimum of a task's small model, under the task's own reward."""
