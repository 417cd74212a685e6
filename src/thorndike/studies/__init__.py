"""Published experiments, run again with the library's own learners. One file a study."""
