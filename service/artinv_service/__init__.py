"""The HTTP service, its page, and the `artinv` command."""

import os

# Whole requests run side by side, which beats threads inside one. NumPy reads these on import.
for _variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
    os.environ.setdefault(_variable, "1")
