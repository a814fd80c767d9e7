"""Studies: several variants of a training, each with several seeds, scored under one test."""
