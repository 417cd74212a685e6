"""Many runs at once: on cores, a GPU or a cluster, kept on disk, and summed up."""
