"""How many threads are worth starting."""

import numba

CORES: int = numba.config.NUMBA_DEFAULT_NUM_THREADS
"""Those that this process may use, which on a cluster are few of the machine's."""
