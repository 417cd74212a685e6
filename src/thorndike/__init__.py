"""Classical reinforcement learning at the speed of C, scored against the exact optimum.

The public names are listed in `__init__.pyi`, and imported when first used.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
