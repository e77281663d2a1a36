"""The papers' claims, and how a study's results bear on them."""
