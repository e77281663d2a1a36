"""The rule learners RIPPER and SLIPPER."""
