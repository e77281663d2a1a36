"""From the predictions on a user's table to a calibrated model, and what to expect of it."""
