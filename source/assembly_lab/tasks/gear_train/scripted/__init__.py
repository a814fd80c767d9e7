"""Scripts that assemble the train, and scripts that cheat."""
