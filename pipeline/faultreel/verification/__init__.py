"""The gates that a recording must pass before it becomes a task, and their verdict."""
