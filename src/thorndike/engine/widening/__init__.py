"""Code for one run, turned into vector code that takes many at once, a run to a lane."""
