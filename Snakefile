# config/README.md lists the config's keys, and docs/architecture.md walks through a run.

from snakemake.utils import min_version

min_version("9.27")

from rrlearn.pipeline.directives import Directives
from rrlearn.pipeline.patches import (
    add_hooks,
    keep_reasons_of_groups,
    let_the_scheduler_rest,
)
from rrlearn.pipeline.session import Session
from rrlearn.support.files import CONFIG, WORKFLOW


configfile: str(CONFIG / "config.yaml")


# The plan checks the study, and gives each job its inputs, its settings and its key.
session = Session(config)
job = Directives(session, workflow)
ENVIRONMENT = str(WORKFLOW / "envs" / "conda.yaml")

# Each rule names these itself, since global constraints would also bind a user's own rules.
WILDCARDS = dict(
    dataset=r"[\w.-]+", fold=r"(-f\d+)?", key=r"[0-9a-f]{16}", repeat=r"\d+"
)


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        rules.publish.output,
        lambda wildcards: final_plan().all_predictions,
        cached_data,


add_hooks(
    workflow, onstart=session.begin, onsuccess=session.succeed, onerror=session.end
)
keep_reasons_of_groups()
let_the_scheduler_rest()
