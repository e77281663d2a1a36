rule render:
    output: touch("x")
