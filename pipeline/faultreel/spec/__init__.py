"""What users write: scenarios, targets and deployment settings."""
