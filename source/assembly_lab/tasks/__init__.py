"""Gymnasium registration of the tasks."""
