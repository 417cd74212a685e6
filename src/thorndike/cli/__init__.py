"""The `thorndike` command: parse, call the library, print."""
