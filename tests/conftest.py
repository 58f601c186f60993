import os

# Tests run side by side, so each takes one thread. The libraries read these when imported.
for _name in ("OMP", "OPENBLAS", "NUMBA"):
    os.environ.setdefault(f"{_name}_NUM_THREADS", "1")
for _name in ("INTRAOP", "INTEROP"):
    os.environ.setdefault(f"TF_NUM_{_name}_THREADS", "1")
