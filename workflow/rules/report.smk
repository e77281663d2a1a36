rule score:
    output: touch("y")
rule render:
    input: "y"
    output: touch("x")
