"""What a rendered task shows to a reader who has nothing else: which entities and calls are in trouble."""
