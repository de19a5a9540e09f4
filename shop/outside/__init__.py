"""What stands outside the shop, and judges it. No task shows these files."""
