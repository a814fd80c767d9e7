"""Picking three gears from a tray, and seating them in mesh."""
