"""The command line. Commands import the pipeline when they run, so that start-up stays quick."""
