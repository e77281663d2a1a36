# Times from different jobs may come from different machines, so each job compares its own methods.


rule time_training:
    """Time the training of RIPPER's binarizations on each fold of a data set."""
    input:
        compiled_kernels,
        table=prepared_table,
        folds=shared_folds,
    output:
        timings="data/timings/time_training/{dataset}-{key}.csv",
    log:
        "logs/time_training/{dataset}-{key}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=estimated_memory,
        runtime=estimated_minutes,
    params:
        recipes=lambda wildcards: job_of(wildcards).recipes,
        seed=lambda wildcards: job_of(wildcards).seed,
    run:
        call(
            "rrlearn.experiment.timings:time_training",
            input,
            output,
            params,
            log,
            threads,
            conda_env,
        )


rule time_threads:
    """Time one fold on one thread and on two, and measure its memory."""
    input:
        compiled_kernels,
        table=prepared_table,
        folds=shared_folds,
    output:
        timings="data/timings/time_threads/{dataset}-{key}.csv",
    log:
        "logs/time_threads/{dataset}-{key}.log",
    conda:
        ENVIRONMENT
    threads: 2
    resources:
        mem_mb=estimated_memory,
        runtime=estimated_minutes,
    params:
        recipes=lambda wildcards: job_of(wildcards).recipes,
        seed=lambda wildcards: job_of(wildcards).seed,
    run:
        call(
            "rrlearn.experiment.timings:time_threads",
            input,
            output,
            params,
            log,
            threads,
            conda_env,
        )


rule time_class_penalty:
    """Time a learner's binarizations on more and more synthetic classes."""
    input:
        compiled_kernels,
    output:
        timings="data/timings/time_class_penalty/{learner}-{key}.csv",
    log:
        "logs/time_class_penalty/{learner}-{key}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=estimated_memory,
        runtime=estimated_minutes,
    params:
        recipes=lambda wildcards: job_of(wildcards).recipes,
        seed=lambda wildcards: job_of(wildcards).seed,
    run:
        call(
            "rrlearn.experiment.timings:time_class_penalty",
            input,
            output,
            params,
            log,
            threads,
            conda_env,
        )
