"""Every figure in docs/measurements.md.

Run `python -m benchmarks [NAME ...]` on an idle machine.
"""
