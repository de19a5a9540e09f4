"""Help with writing scenarios: scaffolds, and patches made from an edited checkout."""
