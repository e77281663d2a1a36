"""From a config and a study file to checked, sized and named jobs.

Planning is a pure function of a study and a working folder. It reads no current directory, writes
nothing, and reports a fault by raising `InputError`.
"""
