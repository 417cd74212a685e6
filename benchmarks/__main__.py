import importlib
import sys

NAMES = [
    "training",
    "commands",
    "solving",
]

for name in sys.argv[1:] or NAMES:
    if name not in NAMES:
        sys.exit(f"Choose from: {', '.join(NAMES)}")
    print(f"\n## {name}")
    importlib.import_module(f"benchmarks.{name}").main()
