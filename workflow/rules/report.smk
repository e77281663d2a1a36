rule recommend:
    """Choose a method for a user's table, and say what to expect of it."""
    input:
        table=prepared_table,
        predictions=lambda wildcards: job_of(wildcards).predictions,
    output:
        candidates="data/findings/{dataset}-{key}/candidates.parquet",
        recommendation="data/findings/{dataset}-{key}/recommendation.parquet",
        confusion="data/findings/{dataset}-{key}/confusion.parquet",
        calibration="data/findings/{dataset}-{key}/calibration.parquet",
        rules="data/findings/{dataset}-{key}/rules.parquet",
    log:
        "logs/recommend/{dataset}-{key}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=estimated_memory,
        runtime=estimated_minutes,
    params:
        origins=lambda wildcards: job_of(wildcards).origins,
        dataset=lambda wildcards: job_of(wildcards).dataset,
        metric=study.metric,
        seed=study.seed,
    run:
        call(
            "rrlearn.analysis.recommend:recommend",
            input,
            output,
            params,
            log,
            threads,
            conda_env,
        )


rule fit_model:
    """Tune and fit the recommended method on all rows of a user's table."""
    input:
        table=prepared_table,
        recommendation=lambda wildcards: job_of(wildcards).recommendation,
    output:
        model="data/models/{dataset}-{key}.rrl",
    log:
        "logs/fit_model/{dataset}-{key}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=estimated_memory,
        runtime=estimated_minutes,
    params:
        recipes=lambda wildcards: study.recipes,
        decoders=lambda wildcards: job_of(wildcards).decoders,
        reading=lambda wildcards: job_of(wildcards).reading,
        seed=study.seed,
    run:
        call(
            "rrlearn.analysis.fit_model:fit_model",
            input,
            output,
            params,
            log,
            threads,
            conda_env,
        )


rule render:
    """Write the report, with its tables and figures."""
    input:
        lambda wildcards: rule_helpers.last_run(plan),
        sizes=analysis.scored("sizes"),
        recall=analysis.scored("recall"),
        tuning=analysis.scored("tuning"),
        skipped=analysis.scored("skipped"),
        confusion=shown_by_class("confusion"),
        calibration=shown_by_class("calibration"),
        rules=shown_by_class("rules"),
        results=analysis.found("results"),
        timings=analysis.found("timings"),
        penalties=analysis.found("penalties"),
        comparisons=analysis.found("comparisons"),
        by_dataset=analysis.found("by_dataset"),
        by_repeat=analysis.found("by_repeat"),
        by_subset=analysis.found("by_subset"),
        by_learner=analysis.found("by_learner"),
        ordered=analysis.found("ordered"),
        ranks=analysis.found("ranks"),
        gains=analysis.found("gains"),
        correlations=analysis.found("correlations"),
        learner_gains=analysis.found("learner_gains"),
        causes=analysis.found("causes"),
        claims=analysis.found("claims"),
        published=analysis.found("published"),
        fidelity=analysis.found("fidelity"),
        candidates=analysis.recommended("candidates"),
        recommendation=analysis.recommended("recommendation"),
        model=analysis.fit_model.outputs if study.recommends else [],
    output:
        rule_helpers.report_files(plan),
        page=report(f"{REPORT}/index.html", category="Report"),
        record=analysis.render.record,
    log:
        analysis.render.log,
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=estimated_memory,
        runtime=estimated_minutes,
    params:
        study=study,
        stored=lambda wildcards: analysis.stored_predictions,
    run:
        call(
            "rrlearn.report.render:render",
            input,
            output,
            params,
            log,
            threads,
            conda_env,
        )
