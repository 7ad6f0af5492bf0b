"""`python -m tests.benchmarks [NAME ...]` runs `main()` of each bench_NAME.py (default: all)."""

import sys
from importlib import import_module
from pathlib import Path

known = sorted(
    path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py")
)
chosen = sys.argv[1:] or known
if unknown := set(chosen) - set(known):
    sys.exit(f"There is no benchmark {', '.join(sorted(unknown))}. Use: {', '.join(known)}.")
del sys.argv[1:]
for name in chosen:
    print(f"\n== {name}", flush=True)
    import_module(f"tests.benchmarks.bench_{name}").main()
