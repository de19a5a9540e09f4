"""What never reaches a task: secrets, personal data, and traces of the recorder and of fault flags."""
