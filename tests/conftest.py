import os

from pinnbeds.api.runtime import THREAD_VARIABLES

# Tests run side by side, so each takes one thread.
for _name in THREAD_VARIABLES:
    os.environ.setdefault(_name, "1")
