"""All the jobs of a study, from the downloads to the report."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from rrlearn.experiment.recipe import Part, load
from rrlearn.planning.cost import estimate
from rrlearn.planning.job import Job, make_job
from rrlearn.planning.methods import Planned, plan_method, references
from rrlearn.planning.request import Request
from rrlearn.planning.selection import select
from rrlearn.planning.sources import Source
from rrlearn.support.files import CONFIG, PACKAGE, sha256
from rrlearn.support.fingerprint import derive_seed

SPLIT_SECONDS = 90  # a longer training job becomes one job a fold
COMPILED = ("ripper", "slipper", "c45")
ANALYSED = {"title", "metric", "seed", "repeats", "folds", "comparisons", "claims", "learners"}
TIMED = {
    "training_cost": ("ripper", ["one_vs_all", "ordered", "double_round_robin"]),
    "parallel_fits": ("ripper", ["one_vs_all", "double_round_robin"]),
}


class Plan:
    def __init__(self, request: Request) -> None:
        self.request, self.study, self.selection = request, request.study, select(request)
        self.jobs: dict[str, Job] = {}  # by output
        self._folds: dict[tuple[Source, int], dict[str, Any]] = {}
        self._compiled = self._compile()
        sources = self.selection.sources
        self.recommends = len(sources) == 1 and sources[0].table is not None
        for source in sources:
            for job in source.jobs:
                self._add(job)
        cells = [
            self._cell(source, self.selection.methods[name], decoders, repeat)
            for (source, name), decoders in self.selection.cells.items()
            for repeat in range(self._repeats(source))
        ]
        self.render = self._render(self._analyse(cells, self._probes()))

    def _add(self, job: Job) -> Job:
        return self.jobs.setdefault(job.output, job)

    def _repeats(self, source: Source) -> int:
        fixed = source.protocol == "holdout" or (source.table and source.table.time)
        return 1 if fixed else self.study.repeats

    def _split(self, source: Source, repeat: int) -> dict[str, Any]:
        """The arguments that tell a job its data, folds and seed."""
        if (source, repeat) not in self._folds:
            arguments = {"dataset": source.prepared, "name": source.name, "repeat": repeat}
            arguments |= {"protocol": source.protocol, "n_folds": 0, "seed": 0}
            if source.protocol == "cv":
                arguments |= {"n_folds": self.study.folds, "seed": self.study.seed}
            job = make_job("build_folds", source.label, "rrlearn.data.folds:build_folds", arguments)
            job.inputs, job.mem_mb = [source.prepared], source.mem_mb
            self._folds[source, repeat] = {
                "dataset": source.prepared,
                "folds": self._add(job).output,
                "seed": derive_seed(self.study.seed, "learners", source.name, repeat),
            }
        return self._folds[source, repeat]

    def _compile(self) -> dict[str, list[str]]:
        by_learner = defaultdict(list)
        for name in dict.fromkeys(name for _, name in self.selection.cells):
            if (planned := self.selection.methods[name]).base in COMPILED:
                by_learner[planned.base].append(planned)
        compiled = {}
        for learner, methods in by_learner.items():
            job = make_job(
                "compile",
                learner,
                "rrlearn.experiment.train:compile_kernels",
                {"recipes": [planned.recipe for planned in methods]},
                code=[reference for planned in methods for reference in planned.code],
                seconds=30,
            )
            compiled[learner] = [self._add(job).output]
        return defaultdict(list, compiled)

    def _cell(
        self, source: Source, planned: Planned, decoders: dict[str, Part], repeat: int
    ) -> dict[str, Any]:
        """Add the jobs of one method on one repeat, and say where their results will lie."""
        cost, split = estimate(planned, source), self._split(source, repeat)
        n_folds = self.study.folds if source.protocol == "cv" else 1
        by_fold = n_folds > 1 and cost.seconds * n_folds > SPLIT_SECONDS
        each = 1 if by_fold else n_folds
        inputs, jobs = [split["dataset"], split["folds"], *self._compiled[planned.base]], []
        for only in range(n_folds) if by_fold else [None]:
            label = f"{source.label}/{planned.label}/r{repeat}{'' if only is None else f'-f{only}'}"
            arguments = split | {"only": only, "recipe": planned.recipe}
            shared: dict[str, Any] = {"seconds": 2 + cost.seconds * each, "mem_mb": cost.mem_mb}
            train = make_job(
                "train",
                label,
                "rrlearn.experiment.train:train",
                arguments,
                code=planned.code,
                content=planned.versions,
                inputs=inputs,
                models=cost.models * each,
                **shared,
            )
            jobs.append(self._add(train))
            for together in _decoded_together(decoders):
                decode = make_job(
                    "decode",
                    label,
                    "rrlearn.experiment.decode:decode",
                    arguments | {"trained": train.output, "decoders": together},
                    code=references(*together.values()),
                    inputs=[*inputs, train.output],
                    **shared,
                )
                jobs.append(self._add(decode))
        return {
            "dataset": source.name,
            "protocol": source.protocol,
            "method": planned.name,
            "repeat": repeat,
            "files": [job.output for job in jobs],
            "logs": [job.log for job in jobs],
        }

    def _probes(self) -> list[dict[str, str]]:
        """A probe runs where the study runs the methods that it times."""
        probes, cells = [], self.selection.cells
        for probe in self.study.probes:
            learner, binarizations = TIMED.get(probe, TIMED["training_cost"])
            names = [f"{learner}.{binarization}.none" for binarization in binarizations]
            sources = [x for x in self.selection.main if all((x, name) in cells for name in names)]
            for source in sources if probe in TIMED else ():
                job = self._probe(probe, source.label, names, self._split(source, 0))
                job.inputs += [job.arguments["dataset"], job.arguments["folds"]]
                job.threads, job.mem_mb = 2 if probe == "parallel_fits" else 1, source.mem_mb
                probes.append({"probe": probe, "on": source.name, "file": job.output})
            for learner in ("ripper", "svm") if probe == "class_penalty" and sources else ():
                binarizations = [
                    "one_vs_all",
                    "ordered_strict",
                    "round_robin",
                    "double_round_robin",
                ]
                names = [f"{learner}.{binarization}.none" for binarization in binarizations]
                job = self._probe(probe, learner, names, {"seed": self.study.seed})
                job.seconds, job.mem_mb = 60, 900
                probes.append({"probe": probe, "on": learner, "file": job.output})
        return probes

    def _probe(self, probe: str, label: str, names: list[str], arguments: dict[str, Any]) -> Job:
        methods = [plan_method(name, self.request) for name in names]
        job = make_job(
            "measure",
            f"{probe}/{label}",
            f"rrlearn.experiment.probes:{probe}",
            arguments | {"recipes": {planned.name: planned.recipe for planned in methods}},
            code=[reference for planned in methods for reference in planned.code],
            inputs=list(self._compiled[methods[0].base]),
            seconds=10,
        )
        return self._add(job)

    def _analyse(self, cells: list[dict[str, Any]], probes: list[dict[str, Any]]) -> Job:
        selection, sources = self.selection, self.selection.sources
        if self.request.config.partial:
            self.jobs = {output: job for output, job in self.jobs.items() if job.done}
            probes = [probe for probe in probes if probe["file"] in self.jobs]
        for cell in cells:
            logs = dict(zip(cell["files"], cell.pop("logs"), strict=True))
            missing = [Path(log) for file, log in logs.items() if file not in self.jobs]
            if missing:
                failed = any(log.exists() for log in missing)
                cell |= {"files": [], "status": "failed" if failed else "not run"}
        study = self.study.model_dump(mode="json", include=ANALYSED) | {
            "name": self.request.report.name,
            "recommend": self.recommends,
            "excluded": selection.excluded,
            "too_costly": selection.too_costly,
            "recipes": {name: selection.methods[name].recipe for _, name in selection.cells},
            "decoders": {name: x for own in selection.cells.values() for name, x in own.items()},
        }
        described = [
            {
                "dataset": source.name,
                "protocol": source.protocol,
                "file": source.prepared if source.prepared in self.jobs else None,
                "main": source in selection.main,
                "notes": source.notes,
                "split": source.table and source.table.model_dump(include={"group", "time"}),
            }
            for source in sources
        ]
        analyse = make_job(
            "analyse",
            "findings",
            "rrlearn.analysis.findings:analyse",
            {"study": study, "sources": described, "cells": cells, "probes": probes},
            content=_checksums(CONFIG / "published", CONFIG / "datasets.yaml"),
            inputs=[output for output, job in self.jobs.items() if job.rule != "compile"],
            seconds=30 + len(cells) / 5,
            mem_mb=500 + max(source.mem_mb for source in sources),
        )
        return self._add(analyse)

    def _render(self, analyse: Job) -> Job:
        arguments, inputs = {"findings": analyse.output, "model": None}, [analyse.output]
        if self.recommends:
            (source,) = self.selection.sources
            assert source.table is not None
            trains = [job for job in self.jobs.values() if job.rule == "train"]
            fit_model = make_job(
                "fit_model",
                "model",
                "rrlearn.analysis.winner:fit_winner",
                {
                    "findings": analyse.output,
                    "dataset": source.prepared,
                    "missing": source.table.missing,
                    "seed": self.study.seed,
                },
                inputs=[analyse.output, source.prepared],
                seconds=max((job.seconds for job in trains), default=1),
                mem_mb=2 * max((job.mem_mb for job in trains), default=500),
            )
            arguments["model"] = self._add(fit_model).output
            inputs.append(fit_model.output)
        render = make_job(
            "render",
            "report",
            "rrlearn.report.render:render",
            arguments,
            content=_checksums(PACKAGE / "report"),
            inputs=inputs,
            seconds=60,
            mem_mb=1000,
        )
        # A stamp beside the report says which findings and which code it was made from.
        render.output = f"{self.request.report}/.{render.name}"
        return self._add(render)


def _decoded_together(decoders: dict[str, Part]) -> list[dict[str, Part]]:
    """Plain decoders share a job, and so their timings compare. The others go alone."""
    alone = [name for name, part in decoders.items() if "adapter" in part or load(part).learn]
    shared = {name: part for name, part in decoders.items() if name not in alone}
    return [{name: decoders[name]} for name in alone] + ([shared] if shared else [])


def _checksums(*places: Path) -> list[str]:
    files = sorted(file for place in places for file in (place, *place.rglob("*")))
    return [sha256(file) for file in files if file.is_file() and file.suffix != ".pyc"]
