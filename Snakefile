# How should a multi-class problem be split into binary ones? config/README.md lists the keys, and
# docs/architecture.md walks through a run.

from snakemake.utils import min_version

min_version("9.27")

from rrlearn.execution.session import start
from rrlearn.support.files import CONFIG


configfile: str(CONFIG / "config.yaml")


# The plan checks the study, and gives each job its parameters and its key.
session = start(workflow)
plan = session.plan


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/timings.smk"
include: "workflow/rules/analysis.smk"
include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        report=rules.render.output,
        predictions=plan.all_predictions,


onsuccess:
    session.succeed()


onerror:
    session.fail(log)
