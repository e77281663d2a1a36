rule compile:
    """Compile a learner once, before its jobs start."""
    input:
        inputs("compile"),
    output:
        OUTPUTS["compile"],
    log:
        "logs/compile/{job}.log",
    priority: 1
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **wiring.resources("compile"),
    params:
        **params("compile"),
    shell:
        RUN


rule train:
    """Fit and test one method on one data set, or on one fold of it."""
    input:
        inputs("train"),
    output:
        OUTPUTS["train"],
        OUTPUTS["train"].replace(".parquet", ".models"),
    log:
        "logs/train/{job}.log",
    group:
        wiring.ask("train", wiring.group)
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **wiring.resources("train"),
    params:
        **params("train"),
    shell:
        RUN


rule decode:
    """Apply other decoders to stored models."""
    input:
        inputs("decode"),
    output:
        OUTPUTS["decode"],
    log:
        "logs/decode/{job}.log",
    group:
        wiring.ask("decode", wiring.group)
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **wiring.resources("decode"),
    params:
        **params("decode"),
    shell:
        RUN


rule measure:
    """Time several methods within one process."""
    input:
        inputs("measure"),
    output:
        OUTPUTS["measure"],
    log:
        "logs/measure/{job}.log",
    conda:
        ENVIRONMENT
    threads: wiring.ask("measure", lambda job: job.threads)
    resources:
        **wiring.resources("measure"),
    params:
        **params("measure"),
    shell:
        RUN
