rule train:
    """Fit and test one method on the folds of one data set. A long job takes just one fold."""
    input:
        dataset=ancient(job.input("dataset")),
        folds=ancient(job.input("folds")),
    output:
        predictions="data/predictions/{dataset}/{method}/r{repeat}{fold}-{key}.parquet",
        models="data/predictions/{dataset}/{method}/r{repeat}{fold}-{key}.models",
    log:
        "logs/train/{dataset}/{method}/r{repeat}{fold}-{key}.log",
    wildcard_constraints:
        **WILDCARDS,
    priority: job.seconds  # the longest first, so that no core ends up waiting for one
    group:
        job.group
    conda:
        ENVIRONMENT
    resources:
        mem_mb=job.memory,
        runtime=job.minutes,
    params:
        run=job.command,
        settings=job.settings,
    shell:
        "{params.run} train --dataset {input.dataset} --folds {input.folds} "
        "--output {output.predictions} {params.settings} &> {log:q}"


rule decode:
    """Apply other decoders to a training job's binary models."""
    input:
        dataset=ancient(job.input("dataset")),
        folds=ancient(job.input("folds")),
        trained=job.input("trained"),
        models=job.input("models"),
    output:
        "data/decoded/{dataset}/{method}/r{repeat}{fold}-{key}.parquet",
    log:
        "logs/decode/{dataset}/{method}/r{repeat}{fold}-{key}.log",
    wildcard_constraints:
        **WILDCARDS,
    priority: job.seconds
    group:
        job.group
    conda:
        ENVIRONMENT
    resources:
        mem_mb=job.memory,
        runtime=job.minutes,
    params:
        run=job.command,
        settings=job.settings,
    shell:
        "{params.run} decode --dataset {input.dataset} --folds {input.folds} "
        "--trained {input.trained} --models {input.models} --output {output} "
        "{params.settings} &> {log:q}"


rule time_methods:
    """Time several methods in one job, since two jobs may run on different machines."""
    input:
        dataset=ancient(job.input("dataset")),
        folds=ancient(job.input("folds")),
    output:
        "data/timings/{probe}/{dataset}-{key}.parquet",
    log:
        "logs/time_methods/{probe}/{dataset}-{key}.log",
    wildcard_constraints:
        **WILDCARDS,
    conda:
        ENVIRONMENT
    threads: job.threads
    resources:
        mem_mb=job.memory,
        runtime=job.minutes,
    params:
        run=job.command,
        settings=job.settings,
    shell:
        "{params.run} time_methods --dataset {input.dataset} --folds {input.folds} "
        "--output {output} {params.settings} &> {log:q}"
