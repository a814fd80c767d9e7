"""Turn result folders into pages that say why a policy fails. Imports neither torch nor a simulator."""
