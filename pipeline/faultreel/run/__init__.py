"""One run of a scenario: phases, timeline and what it leaves on disk."""
