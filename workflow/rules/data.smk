rule download:
    """Fetch a built-in data set's files. A cluster's nodes may have no network."""
    output:
        manifest="data/raw/{dataset}-{key}.json",
    log:
        "logs/download/{dataset}-{key}.log",
    priority: FIRST
    localrule: True
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=estimated_memory,
        runtime=estimated_minutes,
    params:
        name="{dataset}",
        mirrors=lambda wildcards: job_of(wildcards).mirrors,
    run:
        call(
            "rrlearn.data.download:download",
            input,
            output,
            params,
            log,
            threads,
            conda_env,
        )


rule prepare:
    """Parse a built-in data set's files into a typed table."""
    input:
        manifest=fetched_files,
    output:
        table="data/prepared/{dataset}-{key}.parquet",
    log:
        "logs/prepare/{dataset}-{key}.log",
    priority: FIRST
    group:
        group_if_tiny
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=estimated_memory,
        runtime=estimated_minutes,
    params:
        name="{dataset}",
    run:
        call(
            "rrlearn.data.prepare:prepare",
            input,
            output,
            params,
            log,
            threads,
            conda_env,
        )


rule read_table:
    """Read a user's own file into a typed table.

    The file is among the options, not an input: the key holds its content, and Snakemake would
    take braces in its name for wildcards.
    """
    output:
        table="data/tables/{dataset}-{key}.parquet",
        summary="data/tables/{dataset}-{key}.json",
    log:
        "logs/read_table/{dataset}-{key}.log",
    priority: FIRST
    group:
        group_if_tiny
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=estimated_memory,
        runtime=estimated_minutes,
    params:
        options=lambda wildcards: job_of(wildcards).options,
        case=lambda wildcards: job_of(wildcards).case,
        dependence=lambda wildcards: job_of(wildcards).dependence,
        checksum=lambda wildcards: job_of(wildcards).checksum,
    run:
        call(
            "rrlearn.data.user.prepare:read_table",
            input,
            output,
            params,
            log,
            threads,
            conda_env,
        )


rule build_folds:
    """Write one repeat's folds, which all methods share."""
    input:
        table=prepared_table,
    output:
        folds="data/folds/{dataset}/r{repeat}-{key}.parquet",
    log:
        "logs/build_folds/{dataset}/r{repeat}-{key}.log",
    priority: FIRST
    group:
        group_if_tiny
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=estimated_memory,
        runtime=estimated_minutes,
    params:
        n_folds=lambda wildcards: job_of(wildcards).n_folds,
        seed=lambda wildcards: job_of(wildcards).seed,
        sample=lambda wildcards: job_of(wildcards).sample,
        validates=lambda wildcards: job_of(wildcards).validates,
    run:
        call(
            "rrlearn.data.folds:build_folds",
            input,
            output,
            params,
            log,
            threads,
            conda_env,
        )
