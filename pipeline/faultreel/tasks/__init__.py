"""A recording and its label as a Harbor task: scrub, downsample, check, render."""
