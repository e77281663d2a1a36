"""What a job does: tune, train, decode or time a method, and store the outcome."""
