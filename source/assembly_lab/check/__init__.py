"""Checking that the tasks work on this machine, with its own Isaac Lab, backends and GPU."""
