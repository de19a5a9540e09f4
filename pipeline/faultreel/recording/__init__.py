"""The recording on disk: its manifest, its tables, and how to read them."""
