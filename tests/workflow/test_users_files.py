"""rrlearn deletes and overwrites only files that it has a record of writing."""

from workdir import rrlearn, table

RUN = ("--target", "species", "--methods", "c45*", "--folds", "2", "--cores", "2")


def test_the_users_files_in_a_reports_folder_stay(tmp_path):
    folder = tmp_path / "reports" / "sales"
    (folder / "tables").mkdir(parents=True)
    table().to_csv(folder / "tables" / "sales.csv", index=False)
    for name in ("index.html", "notes.txt", ".report-draft", "tables/recommendation.csv"):
        (folder / name).write_text("mine")
    mine = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    command = ("run", folder / "tables" / "sales.csv", *RUN)

    # Snakemake would delete the first before any job runs. Only rendering knows of the second.
    for name in ("index.html", "tables/recommendation.csv"):
        message = rrlearn(*command, cwd=tmp_path, ok=False).stderr
        assert f"reports/sales/{name}, which rrlearn did not write" in message
        assert "Traceback" not in message
        assert {path: path.read_bytes() for path in mine} == mine
        (folder / name).unlink()
        del mine[folder / name]
    assert "No baseline ran" in rrlearn(*command, cwd=tmp_path).stderr
    assert {path: path.read_bytes() for path in mine} == mine

    (folder / "methods.txt").write_text("as I put it")
    refused = rrlearn(*command, "--forcerun", "render", cwd=tmp_path, ok=False)
    assert "methods.txt" in refused.stderr
    assert (folder / "methods.txt").read_text() == "as I put it"


def test_clean_keeps_the_users_files_and_what_a_report_stands_on(workdir):
    workdir.study("c45.native.none", "c45.round_robin.none").run()
    reported = set(workdir.stamps())
    workdir.train(methods="c45.native.none", seed=2)  # a run that stops short of its report
    workdir.train(methods="c45.native.none", seed=3)
    (stale, *_) = sorted(workdir.path.glob("data/scores/*"))
    mine = [
        workdir.path / "logs" / "app" / "app-1766662000123456.log",
        workdir.path / "data" / "models" / "mine-0123456789abcdef.rrl",
        stale / "mine.csv",
    ]
    for path in mine:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")

    rrlearn("clean", cwd=workdir.path)
    assert reported < set(workdir.stamps())
    assert len(workdir.stamps()) == len(reported) + 2  # those of the latest run
    assert (stale / "scores.parquet").exists()
    assert workdir.train() == set()

    workdir.run(methods="c45.native.none", seed=3)
    rrlearn("clean", cwd=workdir.path)
    assert len(workdir.stamps()) == 2
    assert list(stale.iterdir()) == [stale / "mine.csv"]
    assert all(path.exists() for path in mine)
