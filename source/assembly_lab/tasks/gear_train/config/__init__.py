"""What differs by arm: one folder each, which registers its own ids."""
