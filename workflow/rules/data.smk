rule download:
    """Fetch a data set's files. A cluster's nodes may have no network."""
    input:
        inputs("download"),
    output:
        OUTPUTS["download"],
    log:
        "logs/download/{job}.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **wiring.resources("download"),
    params:
        **params("download"),
    shell:
        RUN.replace("> {log:q} 2>&1", "2>&1 | tee {log:q} >&2")  # shows the progress


rule prepare:
    """Parse the files into a typed table."""
    input:
        inputs("prepare"),
    output:
        OUTPUTS["prepare"],
    log:
        "logs/prepare/{job}.log",
    group:
        wiring.ask("prepare", wiring.group)
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **wiring.resources("prepare"),
    params:
        **params("prepare"),
    shell:
        RUN


rule build_folds:
    """Write one repeat's folds, which all methods share."""
    input:
        inputs("build_folds"),
    output:
        OUTPUTS["build_folds"],
    log:
        "logs/build_folds/{job}.log",
    group:
        wiring.ask("build_folds", wiring.group)
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **wiring.resources("build_folds"),
    params:
        **params("build_folds"),
    shell:
        RUN
