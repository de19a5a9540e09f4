"""Record real incidents and turn them into verified tasks."""
