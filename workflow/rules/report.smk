rule recommend:
    """Calibrate and blend the methods on a user's table, choose, and say what to expect."""
    input:
        table=prepared_table,
        predictions=lambda wildcards: job_of(wildcards).predictions,
        validation=lambda wildcards: job_of(wildcards).validation,
        case_tables=lambda wildcards: [
            fixed(table, wildcards) for table in job_of(wildcards).case_tables
        ],
        case_predictions=lambda wildcards: job_of(wildcards).case_predictions,
    output:
        candidates="data/findings/{dataset}-{key}/candidates.parquet",
        recommendation="data/findings/{dataset}-{key}/recommendation.parquet",
        expected="data/findings/{dataset}-{key}/expected.parquet",
        members="data/findings/{dataset}-{key}/members.parquet",
        known_members="data/findings/{dataset}-{key}/known_members.parquet",
        contrasts="data/findings/{dataset}-{key}/contrasts.parquet",
        abstention="data/findings/{dataset}-{key}/abstention.parquet",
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
        validation_origins=lambda wildcards: job_of(wildcards).validation_origins,
        case_origins=lambda wildcards: job_of(wildcards).case_origins,
        dataset=lambda wildcards: job_of(wildcards).dataset,
        asked_for=lambda wildcards: job_of(wildcards).asked_for,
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
    """Tune and fit the chosen method, or the blend, on all rows of a user's table."""
    input:
        table=prepared_table,
        members=lambda wildcards: job_of(wildcards).members,
        known_table=lambda wildcards: fixed(job_of(wildcards).known_table, wildcards),
        known_members=lambda wildcards: job_of(wildcards).known_members,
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


rule measure_importance:
    """Ask which of a user's columns matter, by permuting each among held-out rows."""
    input:
        table=prepared_table,
        folds=shared_folds,
        members=lambda wildcards: job_of(wildcards).members,
    output:
        importance="data/findings/{dataset}-{key}/importance.parquet",
    log:
        "logs/measure_importance/{dataset}-{key}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=estimated_memory,
        runtime=estimated_minutes,
    params:
        recipes=lambda wildcards: study.recipes,
        decoders=lambda wildcards: job_of(wildcards).decoders,
        seed=study.seed,
    run:
        call(
            "rrlearn.analysis.importance:measure_importance",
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
        **analysis.shown,
        model=analysis.model,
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


rule renew_reference:
    """Keep a study's page and its three main tables under reports/reference/, for git."""
    input:
        rules.render.output.record,
        **analysis.shown,
    output:
        page=f"{REFERENCE}/index.html",
        kept=[
            f"{REFERENCE}/tables/{table}.csv"
            for table in ("results", "comparisons", "claims")
        ],
    log:
        f"logs/renew_reference/{analysis.render.subject}.log",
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
            "rrlearn.report.render:render_reference",
            input,
            output,
            params,
            log,
            threads,
            conda_env,
        )
