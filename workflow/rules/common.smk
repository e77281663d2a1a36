def final_plan():
    """The plan, once all that it waits for has been fetched."""
    if session.must_fetch:
        checkpoints.fetch.get(study=session.fetch.subject, key=session.fetch.key)
        session.replan()
    return session.plan


def predictions_of(dataset, method):
    """For your own rules: the files with a method's predictions on a data set."""
    return final_plan().predictions_of(dataset, method)


def cached_data(wildcards):
    """The tables and folds that exist. Training takes them as `ancient`, so if Snakemake made
    one again, nothing would lead from it to the target, and the run would end without a report.
    """
    jobs = [job for job in final_plan().jobs if job.rule in ("prepare", "build_folds")]
    return [job.output for job in jobs if Path(job.output).exists()]
