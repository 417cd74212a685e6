"""What learners act on: grids, models, Gymnasium environments and users' own parts."""
