"""``python -m assembly_lab.cli``, which is also what ``torchrun -m`` needs."""

import sys

from assembly_lab.cli import main

sys.exit(main())
