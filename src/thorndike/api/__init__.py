"""The public functions: turn names and files into objects, and hand them down."""
