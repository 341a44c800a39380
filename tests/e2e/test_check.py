"""What `ferry check` makes of a script's facts. test_examine.py has the facts themselves."""
import pytest

SWEEP = ["--each", "year=1..3"]


def findings(ferry, code, *options, status=0):
    found = ferry.json("check", ferry.write("a.R", code), *options, code=status)
    assert all(finding["message"] and finding["remedy"] for finding in found)
    return [(finding["severity"], finding["code"], finding["line"]) for finding in found]


@pytest.mark.parametrize("code, options, kind", [
    ('setwd("data")', [], "setwd"),
    ('d <- read.csv("/Users/me/d.csv")', [], "absolute_path"),
    ('saveRDS(1, "C:/out/fit.rds")', [], "absolute_path"),
    ('d <- read.csv("../d.csv")', [], "outside_project"),
    ('d <- read.csv("data/table.csv")', [], "letter_case"),
    ('d <- read.csv("Data/typo.csv")', [], "missing_input"),
    ('install.packages("data.table")', [], "network"),
    ('download.file("https://example.org/d.csv", "d.csv")', [], "network"),
    ("View(iris)", [], "interactive"),
    ("f <- file.choose()", [], "interactive"),
    ('x <- readline("name? ")', [], "interactive"),
    ("cl <- parallel::makeCluster(8)", ["--cpus", 4], "workers"),
    ("cl <- parallel::makeCluster(parallel::detectCores() - 1)", [], "workers"),
    ('cl <- parallel::makeCluster(3, type = "MPI")', [], "workers"),
    ('write.csv(commandArgs(), "out.csv")', SWEEP, "one_file"),
    ("set.seed(1)", ["--rng-seed", 7], "fixed_seed")])
def test_a_likely_fault_is_a_warning_unless_it_is_guarded_quoted_or_a_comment(ferry, code, options, kind):
    ferry.write("Data/Table.csv", "")
    assert findings(ferry, f"\n{code}\n", *options) == [("warning", kind, 2)]
    quiet = f"commandArgs(); diag(2) %*% 1:2\n# {code}\n'{code}'\nif (interactive()) {code}\n"
    assert findings(ferry, f'{quiet}if (nzchar(Sys.getenv("X"))) {{\n{code}\n}}\n', *options) == []


def test_cores_and_parameters_that_nothing_uses(ferry):
    assert findings(ferry, "print(1)", "--cpus", 64) == [("warning", "idle_cores", 1)]
    assert findings(ferry, "parallel::mclapply(1:9, sqrt, mc.cores = 4)", "--cpus", 4) == []
    assert findings(ferry, "print(1)", *SWEEP) == [("warning", "unused_parameters", 1)]
    assert findings(ferry, 'saveRDS(1, paste0(Sys.getenv("FERRY_PARAM_year"), ".rds"))', *SWEEP) == []
    assert findings(ferry, "print(rnorm(1))", *SWEEP, "--rng-seed", 1) == []


def test_the_network_is_no_concern_where_jobs_have_it(ferry):
    ferry.configure("local", internet_in_jobs=True)
    assert findings(ferry, 'download.file("https://example.org/d.csv", "d.csv")') == []


def test_a_syntax_error_in_a_sourced_file_stops_a_run(ferry):
    ferry.write(".here", "")
    ferry.write("lib/tools.R", "x <- 1\ny <- c(1,, ]\n")
    ferry.write("R/main.R", 'source("../lib/tools.R")\n')
    here = ferry.work / "R"
    assert ferry("check", "main.R", cwd=here, code=1).out.startswith("../lib/tools.R:2: error:")
    assert "--no-check" in ferry("run", "main.R", cwd=here, code=2).err
    ferry("run", "--", "Rscript", "--vanilla", "main.R", cwd=here, code=2)
    ferry.assert_no_run()
    ferry("run", "--no-check", "main.R", cwd=here, code=1)
    ferry.write("lib/tools.R", "x <- 1\ny <- c(1, 2)\n")
    ferry("run", "main.R", cwd=here)


def test_a_run_shows_warnings_and_goes_on(ferry):
    result = ferry("run", ferry.write("a.R", 'setwd(".")\ncat("ran")\n'))
    assert (result.out, result.err.count("a.R:1: warning:")) == ("ran", 1)


def test_checking_runs_none_of_the_script(ferry):
    code = 'file.create("made")\nlibrary({file.create("made"); "stats"}, character.only = TRUE)'
    assert findings(ferry, code) == []
    assert not (ferry.work / "made").exists()
    ferry.assert_no_run()


def test_other_scripts_and_missing_ones(ferry):
    assert "was not read" in ferry("check", ferry.write("a.sh", "true\n")).err
    assert "a.sh" in ferry("check", "b.sh", code=2).err
    ferry("check", code=2)


def test_the_example_raises_nothing(ferry):
    assert ferry.json("check", "climate.R", *SWEEP, cwd=ferry.copy_example("climate")) == []


def test_a_script_that_is_to_be_checkpointed_must_save_something(ferry):
    options = ["--checkpoint", "signal", "--time", "1h"]
    assert [code for _, code, _ in findings(ferry, "x <- 1", *options)] == ["no_checkpoint"]
    assert findings(ferry, 'saveRDS(1, Sys.getenv("FERRY_CHECKPOINT_DIR"))', *options) == []
