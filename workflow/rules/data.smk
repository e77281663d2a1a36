FIRST = 10**9  # a priority above that of any training job


checkpoint fetch:
    """Get the tables that planning reads, and the data sets that a study can do without."""
    output:
        touch("data/raw/{study}-{key}.fetched"),
    log:
        "logs/fetch/{study}-{key}.log",
    wildcard_constraints:
        **WILDCARDS,
    localrule: True
    conda:
        ENVIRONMENT
    params:
        run=job.command,
        settings=job.settings,
    shell:
        "{params.run} fetch {params.settings} &> {log:q}"


rule download:
    """Get a built-in data set's files. A cluster's nodes may have no network."""
    output:
        temp(touch("data/raw/{dataset}-{key}.downloaded")),
    log:
        "logs/download/{dataset}-{key}.log",
    wildcard_constraints:
        **WILDCARDS,
    priority: FIRST
    localrule: True
    conda:
        ENVIRONMENT
    params:
        run=job.command,
        settings=job.settings,
    shell:
        "{params.run} download {params.settings} &> {log:q}"


rule prepare:
    """Parse a data set's files, or a user's own, into a typed table."""
    input:
        job.input("downloaded"),
    output:
        "data/prepared/{dataset}-{key}.parquet",
    log:
        "logs/prepare/{dataset}-{key}.log",
    wildcard_constraints:
        **WILDCARDS,
    priority: FIRST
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
        "{params.run} prepare --output {output} {params.settings} &> {log:q}"


rule build_folds:
    """Write one repeat's folds, which all methods share."""
    input:
        dataset=ancient(job.input("dataset")),
    output:
        "data/folds/{dataset}/r{repeat}-{key}.parquet",
    log:
        "logs/build_folds/{dataset}/r{repeat}-{key}.log",
    wildcard_constraints:
        **WILDCARDS,
    priority: FIRST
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
        "{params.run} build_folds --dataset {input} --output {output} "
        "{params.settings} &> {log:q}"
