"""Manager terms that the tasks share."""
