rule score:
    """Keep of all predictions on one data set what the metrics and the tests need."""
    input:
        dataset=ancient(job.input("dataset")),
        predictions=job.input("predictions"),
    output:
        "data/scores/{dataset}-{key}.parquet",
    log:
        "logs/score/{dataset}-{key}.log",
    wildcard_constraints:
        **WILDCARDS,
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
        "{params.run} score --dataset {input.dataset} --predictions {input.predictions} "
        "--output {output} {params.settings} &> {log:q}"


rule recommend:
    """Calibrate and blend the methods on a user's table, choose, and fit the model."""
    input:
        datasets=ancient(job.input("datasets")),
        folds=ancient(job.input("folds")),
        predictions=job.input("predictions"),
    output:
        directory("data/findings/{dataset}-{key}"),
    log:
        "logs/recommend/{dataset}-{key}.log",
    wildcard_constraints:
        **WILDCARDS,
    conda:
        ENVIRONMENT
    resources:
        mem_mb=job.memory,
        runtime=job.minutes,
    params:
        run=job.command,
        settings=job.settings,
    shell:
        "{params.run} recommend --datasets {input.datasets} --folds {input.folds} "
        "--predictions {input.predictions} --output {output} {params.settings} &> {log:q}"


rule render:
    """Compare the methods across the data sets, and write the report into an archive."""
    input:
        scores=job.input("scores"),
        timings=job.input("timings"),
        advice=job.input("advice"),
    output:
        temp("data/reports/{study}-{key}.zip"),
    log:
        "logs/render/{study}-{key}.log",
    wildcard_constraints:
        **WILDCARDS,
    conda:
        ENVIRONMENT
    resources:
        mem_mb=job.memory,
        runtime=job.minutes,
    params:
        run=job.command,
        settings=job.settings,
    shell:
        "{params.run} render --scores {input.scores} --timings {input.timings} "
        "--advice {input.advice} --output {output} {params.settings} &> {log:q}"


rule publish:
    """Replace the earlier report. With `update`, Snakemake does not delete that first."""
    input:
        lambda wildcards: final_plan().report.output,
    output:
        [update(path) for path in session.report_files()],
        page=report(update(f"{session.report}/index.html"), category="Report"),
    log:
        f"logs/publish/{session.fetch.subject}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        run=job.command,
    shell:
        "{params.run} publish --archive {input} --page {output.page:q} < /dev/null &> {log:q}"


rule renew_reference:
    """Keep a study's page, its results and its main tables under reports/reference/, for git.

    It names no output, since Snakemake would take a freshly checked out one for up to date.
    """
    input:
        rules.publish.output,
        page=rules.publish.output.page,
    log:
        f"logs/renew_reference/{session.fetch.subject}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        run=job.command,
        reference=f"reports/reference/{session.request.report.name}",
    shell:
        "{params.run} renew_reference --page {input.page:q} --reference {params.reference:q} "
        "< /dev/null &> {log:q}"
