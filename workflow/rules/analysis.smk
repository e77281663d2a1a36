# From the predictions to tables. data/README.md says what each table holds.


rule score:
    """Score each method's predictions on one data set, and test pairs of methods there."""
    input:
        table=prepared_table,
        predictions=lambda wildcards: job_of(wildcards).predictions,
    output:
        sizes="data/scores/{dataset}-{key}/sizes.parquet",
        scores="data/scores/{dataset}-{key}/scores.parquet",
        losses="data/scores/{dataset}-{key}/losses.parquet",
        tests="data/scores/{dataset}-{key}/tests.parquet",
        confusion="data/scores/{dataset}-{key}/confusion.parquet",
        recall="data/scores/{dataset}-{key}/recall.parquet",
        calibration="data/scores/{dataset}-{key}/calibration.parquet",
        tuning="data/scores/{dataset}-{key}/tuning.parquet",
        skipped="data/scores/{dataset}-{key}/skipped.parquet",
        rules="data/scores/{dataset}-{key}/rules.parquet",
    log:
        "logs/score/{dataset}-{key}.log",
    group:
        group_if_tiny
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=estimated_memory,
        runtime=estimated_minutes,
    params:
        origins=lambda wildcards: job_of(wildcards).origins,
        dataset=lambda wildcards: job_of(wildcards).dataset,
        recipes=lambda wildcards: job_of(wildcards).recipes,
        metric=study.metric,
        folds=study.folds,
        comparisons=lambda wildcards: study.named_pairs,
    run:
        call(
            "rrlearn.analysis.score:score",
            input,
            output,
            params,
            log,
            threads,
            conda_env,
        )


rule gather_results:
    """Join the data sets' scores into the study's results."""
    input:
        scores=analysis.scored("scores"),
    output:
        results="data/findings/{study}-{key}/results.parquet",
    log:
        "logs/gather_results/{study}-{key}.log",
    group:
        "findings"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=estimated_memory,
        runtime=estimated_minutes,
    params:
        study=study,
    run:
        call(
            "rrlearn.analysis.results:gather_results",
            input,
            output,
            params,
            log,
            threads,
            conda_env,
        )


rule summarize_timings:
    """Join the timing jobs' measurements, and fit the theory of their cost."""
    input:
        training=timing_files(TimeTraining),
        threads=timing_files(TimeThreads),
        class_penalty=timing_files(TimeClassPenalty),
    output:
        timings="data/findings/{study}-{key}/timings.parquet",
        penalties="data/findings/{study}-{key}/penalties.parquet",
    log:
        "logs/summarize_timings/{study}-{key}.log",
    group:
        "findings"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=estimated_memory,
        runtime=estimated_minutes,
    params:
        training_datasets=lambda wildcards: timed_datasets(TimeTraining),
        threads_datasets=lambda wildcards: timed_datasets(TimeThreads),
    run:
        call(
            "rrlearn.analysis.timings:summarize_timings",
            input,
            output,
            params,
            log,
            threads,
            conda_env,
        )


rule compare:
    """Test the differences between methods across the data sets."""
    input:
        results=rules.gather_results.output.results,
        sizes=analysis.scored("sizes"),
        losses=analysis.scored("losses"),
        tests=analysis.scored("tests"),
    output:
        comparisons="data/findings/{study}-{key}/comparisons.parquet",
        by_dataset="data/findings/{study}-{key}/by_dataset.parquet",
        by_repeat="data/findings/{study}-{key}/by_repeat.parquet",
        by_subset="data/findings/{study}-{key}/by_subset.parquet",
        by_learner="data/findings/{study}-{key}/by_learner.parquet",
        ordered="data/findings/{study}-{key}/ordered.parquet",
        ranks="data/findings/{study}-{key}/ranks.parquet",
    log:
        "logs/compare/{study}-{key}.log",
    group:
        "findings"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=estimated_memory,
        runtime=estimated_minutes,
    params:
        study=study,
    run:
        call(
            "rrlearn.analysis.comparisons:compare",
            input,
            output,
            params,
            log,
            threads,
            conda_env,
        )


rule correlate:
    """Ask whether round robin, boosting and bagging help on the same data sets."""
    input:
        results=rules.gather_results.output.results,
        sizes=analysis.scored("sizes"),
    output:
        gains="data/findings/{study}-{key}/gains.parquet",
        correlations="data/findings/{study}-{key}/correlations.parquet",
    log:
        "logs/correlate/{study}-{key}.log",
    group:
        "findings"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=estimated_memory,
        runtime=estimated_minutes,
    params:
        study=study,
    run:
        call(
            "rrlearn.analysis.correlations:correlate",
            input,
            output,
            params,
            log,
            threads,
            conda_env,
        )


rule explain_gains:
    """Ask what round robin's gain over one against all depends on."""
    input:
        results=rules.gather_results.output.results,
        sizes=analysis.scored("sizes"),
    output:
        learner_gains="data/findings/{study}-{key}/learner_gains.parquet",
        causes="data/findings/{study}-{key}/causes.parquet",
    log:
        "logs/explain_gains/{study}-{key}.log",
    group:
        "findings"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=estimated_memory,
        runtime=estimated_minutes,
    params:
        study=study,
    run:
        call(
            "rrlearn.analysis.causes:explain_gains",
            input,
            output,
            params,
            log,
            threads,
            conda_env,
        )


rule judge_claims:
    """Give each of the papers' claims a verdict, and set our errors beside theirs."""
    input:
        results=rules.gather_results.output.results,
        sizes=analysis.scored("sizes"),
        losses=analysis.scored("losses"),
        tests=analysis.scored("tests"),
        timings=rules.summarize_timings.output.timings,
        penalties=rules.summarize_timings.output.penalties,
    output:
        claims="data/findings/{study}-{key}/claims.parquet",
        published="data/findings/{study}-{key}/published.parquet",
        fidelity="data/findings/{study}-{key}/fidelity.parquet",
    log:
        "logs/judge_claims/{study}-{key}.log",
    group:
        "findings"
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=estimated_memory,
        runtime=estimated_minutes,
    params:
        study=study,
    run:
        call(
            "rrlearn.analysis.judge:judge_claims",
            input,
            output,
            params,
            log,
            threads,
            conda_env,
        )
