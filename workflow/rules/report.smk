rule analyse:
    """Turn stored predictions into tables, tests and verdicts."""
    input:
        inputs("analyse"),
    output:
        OUTPUTS["analyse"],
    log:
        "logs/analyse/{job}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **wiring.resources("analyse"),
    params:
        **params("analyse"),
    shell:
        RUN


rule fit_model:
    """Refit the recommended method on all rows of a user's table."""
    input:
        inputs("fit_model"),
    output:
        OUTPUTS["fit_model"],
    log:
        "logs/fit_model/{job}.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **wiring.resources("fit_model"),
    params:
        **params("fit_model"),
    shell:
        RUN


rule render:
    """Write the report, with its tables and figures."""
    input:
        [ancient(path) for path in wiring.plan.render.inputs],
    output:
        report(str(wiring.report / "index.html"), category="Report"),
        str(wiring.report / "tables" / "results.csv"),
        wiring.plan.render.output,
        [str(wiring.report / "model.rrl")] if wiring.plan.recommends else [],
    log:
        wiring.plan.render.log,
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        **wiring.resources("render"),
    params:
        python=wiring.python,
        order=wiring.plan.render.order,
    shell:
        RUN
