"""An evaluation fits a method on each fold, and keeps what it predicts."""
