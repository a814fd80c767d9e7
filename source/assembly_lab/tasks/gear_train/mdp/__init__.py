"""The gear train task's manager terms."""
