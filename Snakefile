# How should a multi-class problem be split into binary ones? config/README.md lists the keys.

import os

from snakemake.utils import min_version

min_version("9.27")

# Set before numba is imported, so that the workflow writes only under its working folder.
os.environ.setdefault("NUMBA_CACHE_DIR", os.path.abspath("data/compiled"))

from rrlearn.planning.job import OUTPUTS
from rrlearn.planning.wiring import Wiring
from rrlearn.support.files import CONFIG, WORKFLOW


configfile: str(CONFIG / "config.yaml")


in_conda = any(
    x.name == "CONDA" for x in workflow.deployment_settings.deployment_method
)
wiring = Wiring(config, workflow.workdir_init, in_conda)
if workflow.is_main_process:
    wiring.announce()


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/report.smk"


rule all:
    default_target: True
    input:
        rules.render.output,
        wiring.targets(),


onstart:
    wiring.start()


onsuccess:
    wiring.succeed()


onerror:
    wiring.fail()
