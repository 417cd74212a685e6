"""One table reader, one table writer and atomic saves."""
