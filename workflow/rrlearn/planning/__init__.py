"""From settings and a study file to the list of jobs."""
