"""What a job script's directives ask for, here and on the stand-ins, and what is said of the others."""
import re

import pytest

from harness.client import counts
from harness.schedulers.here import StoodIn
from harness.waiting import throughout

SHOW_INDEX = {"#SBATCH": "$SLURM_ARRAY_TASK_ID", "#$": "$SGE_TASK_ID", "#PBS": "$PBS_ARRAY_INDEX",
              "#BSUB": "$LSB_JOBINDEX"}


def script(ferry, directives, body=":"):
    return ferry.write("job.sh", f"#!/bin/bash\n{directives}\n{body}\n")


def plan(ferry, directives, *options):
    return ferry("run", "--dry-run", script(ferry, directives), *options)


def submitted(ferry, directives, *options):
    """The line that would submit a worker."""
    return " ".join(ferry.run("--dry-run", script(ferry, directives), *options)["submissions"][0]["command"])


@pytest.fixture
def site(kind, programs, tmp_path_factory):
    made = StoodIn(kind, tmp_path_factory.mktemp("box"), programs)
    yield made
    made.close()


@pytest.mark.parametrize("directives, needs", [
    ("#SBATCH --mem=500", "1 core, 500M"),
    ("#SBATCH --mem=1g#a comment\n#SBATCH -c2  # it's two", "2 cores, 1G"),
    ("#SBATCH --mem-per-cpu 512MB --cpus-per-task=4", "4 cores, 2G"),
    ("#SBATCH --mem=4G\n##SBATCH --mem=2G\n#SBATCH --mem=1G", "1 core, 1G"),
    ("#$ -pe smp 2 -l h_vmem=1.5G", "2 cores, 3G"),
    ("#$ -l mem_free=1073741824", "1 core, 1G"),
    ("#$ -l h_vmem=1g", "1 core, 954M"),
    ("#$ -l h_vmem=2G\n#$ -l h_vmem=1G", "1 core, 1G"),
    ("#PBS -l select=1:ncpus=2:mem=1gb", "2 cores, 1G"),
    ("#PBS -lnodes=1:ppn=4,pmem=512mb", "4 cores, 2G"),
    ("#PBS -l ncpus=2,mem=1073741824", "2 cores, 1G"),
    ("  #PBS -l ncpus=2,mem=1gb", "2 cores, 1G"),
    ('#BSUB -n 2 -R "rusage[mem=500] span[hosts=1]"', "2 cores, 500M"),
    ('#BSUB -n 2 -R "span[ptile=4]" -M 1GB', "2 cores, 1G"),
    ("#BSUB -M 1048576", "1 core, 1G"),
    ("#BSUB -M500", "1 core, 500M"),
])
def test_cores_and_memory_are_in_the_dialects_units(ferry, directives, needs):
    assert needs in plan(ferry, directives).out


@pytest.mark.parametrize("kind", ["pbs"])
def test_time_is_in_the_dialects_units(site):
    def asked(directives, *options):
        return re.search(r"walltime=[\d:]+", submitted(site.ferry, directives, *options))[0]

    for span, spellings in {
        "90s": ["#SBATCH -t 1:30", "#$ -l h_rt=90", "#PBS -l walltime=90"],
        "90m": ["#SBATCH -t 90", "#SBATCH --time=0-1:30", "#$ -l h_rt=1:30:", "#PBS -l walltime=90:00",
                "#BSUB -W 90", "#BSUB -W 1:30"],
        "2h": ["#SBATCH --time 0-2", '#SBATCH --time="02:00:00"', "#PBS -l walltime=0:02:00:00"],
    }.items():
        typed = asked("", "--time", span)
        assert {text: asked(text) for text in spellings} == dict.fromkeys(spellings, typed)


@pytest.mark.parametrize("directive, indices", [
    ("#SBATCH --array=0-20000:10000", [0, 10000, 20000]),
    ("#SBATCH -a 12,1,6-7", [1, 6, 7, 12]),
    ("#SBATCH -a 1-2,5-9:4", [1, 2, 5, 9]),
    ("#SBATCH -a 1-2,1-3,2-4", [1, 2, 3, 4]),
    ("#SBATCH --array=7", [7]),
    ("#$ -t 2-7:2", [2, 4, 6]),
    ("#PBS -J 0-4:2", [0, 2, 4]),
    ("#PBS -t 1,10-11", [1, 10, 11]),
    ('#BSUB -J "fit[1,5-9:4]"', [1, 5, 9]),
])
def test_an_array_becomes_a_sweep_whose_index_is_no_argument(ferry, directive, indices):
    ferry.run(script(ferry, directive, f'echo {SHOW_INDEX[directive.split()[0]]} "$@"'), "--", "own")
    assert ferry.column("params") == [{"index": str(index)} for index in indices]
    assert ferry.logs().splitlines() == [f"{index} own" for index in indices]


@pytest.mark.parametrize("directive", ["#SBATCH --array=1-6%2", "#$ -t 1-6 -tc 2", "#PBS -J 1-6%2",
                                       "#PBS -J 1-6 -W max_run_subjobs=2", "#BSUB -J fit[1-6]%2"])
def test_an_arrays_throttle_is_kept(ferry, directive):
    probe = ferry.probe("gate; sleep 0.1")
    run = ferry.detach(script(ferry, directive, f"exec ./{probe.script}"))
    probe.await_starts(2)
    throughout(0.3, lambda: len(probe.starts()) == 2, "2 tasks have started")
    probe.open()
    ferry("wait", run)
    assert (len(probe.ends()), probe.most_at_once()) == (6, 2)


def test_directives_rank_between_settings_and_options(ferry):
    ferry.configure("local", mem="3G", cpus=3)
    directives = "#SBATCH -c 2 --mem-per-cpu=512"
    assert "3 cores, 3G" in plan(ferry, "#SBATCH -J fit").out
    assert "2 cores, 1G" in plan(ferry, directives).out
    assert "2 cores, 2G" in plan(ferry, directives, "--mem", "2G").out
    assert "1 core, 512M" in plan(ferry, directives, "--cpus", 1).out


def test_options_win_over_the_name_the_variables_and_the_throttle(ferry):
    job = script(ferry, "#SBATCH -J fit --export=ALL,A=script,B=script -a 1-4%1", "echo $A $B")
    assert ferry.run(job)["name"] == "fit"
    assert ferry.run(job, "--name", "mine", "--env", "A=typed")["name"] == "mine"
    assert ferry.logs() == "typed script\n" * 4
    assert ferry.run("--dry-run", job, "-j", 3)["workers"] == 3


def test_the_command_lines_tasks_replace_the_array(ferry):
    job = script(ferry, "#SBATCH --array=1-100", 'echo $SLURM_ARRAY_TASK_ID "$@"')
    assert "array" in ferry("run", job, "--each", "index=7,9").err
    assert ferry.logs() == "7\n9\n"
    ferry.run(job, "--table", ferry.write("cases.csv", "model\na\nb\n"))
    assert ferry.logs() == "1 a\n2 b\n"


@pytest.mark.parametrize("directive, words", [
    ("#SBATCH -c 1 --qos=high", "--qos=high"),
    ("#SBATCH --gres=scratch:10G", "scratch:10G"),
    ("#SBATCH --mail-type=TIME_LIMIT_80", "TIME_LIMIT_80"),
    ("#SBATCH -p elsewhere", "elsewhere"),
    ("#SBATCH -A theirs", "theirs"),
    ("#SBATCH -c 1\n#PBS -l ncpus=2", "#PBS -l ncpus=2"),
    ("#$ -cwd -l h_rt=60,arch=lx-amd64", "arch=lx-amd64"),
    ("#PBS -l select=1:ncpus=1:model=old", "model=old"),
    ('#BSUB -R "select[avx] rusage[mem=100]"', "select[avx]"),
])
def test_what_has_no_equivalent_is_named_in_a_warning(ferry, directive, words):
    said = ferry("run", script(ferry, directive)).err
    assert "warning" in said and words in said


@pytest.mark.parametrize("directive", [
    "#SBATCH --mem=1G cpus-per-task=2", "#SBATCH time=10", "#SBATCH hetjob", "#SBATCH \N{EN DASH}-time=10",
    "#$ -cwd h_rt=60"])
def test_stray_words_are_not_dropped_in_silence(ferry, directive):
    assert "line 2" in ferry("run", "--dry-run", script(ferry, directive), code=(0, 2)).err


@pytest.mark.parametrize("directive", [
    "#SBATCH --time=1h", "#SBATCH --mem=lots", "#SBATCH --array=9-1", "#SBATCH --array=1-$N",
    '#SBATCH -J "fit', "#$ -pe smp", "#$ -l h_rt=soon", "#PBS -l select=1:ncpus=2+1:ncpus=1",
    "#PBS -l nodes=1:ppn=two", "#BSUB -W 1:00:00", "#BSUB -J fit[1-]"])
def test_a_bad_directive_is_an_error_with_its_line(ferry, directive):
    said = ferry("run", script(ferry, "# a comment\n" + directive), code=2).err
    assert "job.sh, line 3" in said and directive in said
    ferry.assert_no_run()


@pytest.mark.parametrize("first, late, tasks", [
    ("#SBATCH -J fit", "#SBATCH -a 1-2", 1), ("#PBS -N fit", "#PBS -J 1-2", 1),
    ("#BSUB -n 1", "#BSUB -J fit[1-2]", 1), ("#$ -cwd", "#$ -t 1-2", 2)])
def test_a_late_directive_is_mentioned_and_counts_only_in_grid_engines_dialect(ferry, first, late, tasks):
    assert f"line 4: {late}" in ferry("run", script(ferry, f"{first}\nset -e\n{late}")).err
    assert ferry.status()["tasks"] == counts(done=tasks)


def test_a_script_that_writes_job_scripts_is_none_itself(ferry):
    ferry.run(script(ferry, "cat <<END\n#$ -t 1-5\n#SBATCH --time=$limit\nEND", "echo ${NSLOTS-none}"))
    assert ferry.logs() == "#$ -t 1-5\n#SBATCH --time=\nnone\n"


@pytest.mark.parametrize("directive", ["#SBATCH -a 1-2", "#$ -t 1-2", "#PBS -J 1-2", "#BSUB -J fit[1-2]"])
def test_windows_line_ends_are_handled_and_mentioned(ferry, directive):
    prefix = directive.split()[0]
    text = f"\ufeff#!/bin/bash\n{directive}\n{prefix} -o out\n\necho {SHOW_INDEX[prefix]}\n"
    job = ferry.write("job.sh", text.replace("\n", "\r\n"))
    assert "CRLF" in ferry("run", job).err
    assert sorted((ferry.work / "out").read_bytes().splitlines(True)) == [b"1\n", b"2\n"]
    assert b"\r\n" in (ferry.work / job).read_bytes()


@pytest.mark.parametrize("directives", ["#SBATCH --mail-type=END,FAIL --mail-user=me@example.invalid",
                                        "#$ -m ea -M me@example.invalid", "#PBS -m ae -M me@example.invalid",
                                        "#BSUB -N -u me@example.invalid"])
def test_a_whole_sweep_sends_one_mail(ferry, directives):
    ferry.run(script(ferry, directives), "--each", "index=1..3")
    ferry.await_idle()
    assert ["me@example.invalid" in mail for mail in ferry.mails()] == [True]


def test_resume_reads_the_directives_again(ferry):
    body = "echo $SLURM_ARRAY_TASK_ID $SLURM_CPUS_PER_TASK; ((SLURM_ARRAY_TASK_ID <= SLURM_CPUS_PER_TASK))"
    ferry.run(script(ferry, "#SBATCH -a 1-3 -c 1 -o first.%a", body), code=1)
    script(ferry, "#SBATCH -a 1-3 -c 2 -o second.%a", body)
    ferry("resume", "last", code=1)
    ferry("resume", "last", "--cpus", 3)
    assert ferry.logs() == "1 1\n2 2\n3 3\n"
    assert sorted(path.name for path in ferry.work.glob("second.*")) == ["second.2", "second.3"]


def test_an_r_script_with_an_array_is_forked_warm(ferry):
    ferry.run(ferry.write("fit.R", """#!/usr/bin/env Rscript
#SBATCH --array=10-60:10%1 --output=fit_%a.out
cat(Sys.getenv("SLURM_ARRAY_TASK_ID"), length(commandArgs(TRUE)), fill = TRUE)
message(Sys.getenv("SLURM_JOB_ID"))
"""))
    assert ferry.column("warm") == [True] * 6
    outputs = [(ferry.work / f"fit_{index}.out").read_text().splitlines() for index in range(10, 61, 10)]
    assert [lines[0] for lines in outputs] == [f"{index} 0" for index in range(10, 61, 10)]
    assert len({lines[1] for lines in outputs}) == 6


@pytest.mark.parametrize("kind, own, other", [
    ("pbs", "#PBS -p 5", "#SBATCH --nice=5"),
    ("torque", "#PBS -l cput=1:00:00", "#$ -l h_cpu=1:00:00"),
    ("lsf", "#BSUB -L /bin/bash", "#PBS -p 5")])
def test_a_raw_directive_goes_to_its_own_scheduler_alone(site, own, other):
    assert own.split(None, 1)[1] in submitted(site.ferry, own)
    assert "warning" not in plan(site.ferry, own).err
    foreign = other.split(None, 1)[1]
    assert foreign not in submitted(site.ferry, other)
    assert f"line 2: {other}" in plan(site.ferry, other).err


@pytest.mark.parametrize("kind", ["pbs", "lsf"])
def test_another_schedulers_queue_is_used_only_if_it_exists(site):
    assert "-q long" in submitted(site.ferry, "#SBATCH -p long")
    assert "-q long" not in submitted(site.ferry, "#SBATCH -p long", "--queue", "interactive")
    assert "himem" not in submitted(site.ferry, "#SBATCH -p himem")
    assert "himem" in plan(site.ferry, "#SBATCH -p himem").err


@pytest.mark.parametrize("kind", ["lsf"])
def test_a_script_for_several_schedulers_is_read_in_the_dialect_of_this_one(site):
    assert site.ferry.run("--dry-run", script(site.ferry, "#SBATCH -a 1-2\n#BSUB -J fit[1-3]"))["tasks"] == 3


@pytest.mark.parametrize("kind", ["lsf"])
def test_on_lsf_a_bare_size_is_in_the_sites_unit(site):
    site.set_rules(unit="GB")
    assert plan(site.ferry, "#BSUB -M 2").out.count("2.1G") == 1


@pytest.mark.parametrize("kind, directives, cores", [
    ("pbs", "#PBS -J 3-5:2 -l select=1:ncpus=2", "$NCPUS"),
    ("pbs", "#SBATCH -a 3-5:2 -c 2", "$SLURM_CPUS_PER_TASK"),
    ("torque", "#PBS -t 3,5 -l nodes=1:ppn=2", "$PBS_NP"),
    ("torque", "#BSUB -J fit[3,5] -n 2", "$LSB_DJOB_NUMPROC"),
    ("lsf", "#BSUB -J fit[3,5] -n 2", "$LSB_DJOB_NUMPROC"),
    ("lsf", "#$ -t 3-5:2 -pe smp 2", "$NSLOTS")])
def test_an_array_runs_in_one_job_of_any_scheduler(site, directives, cores):
    ferry, prefix = site.ferry, directives.split()[0]
    job = script(ferry, f"{directives}\n{prefix} -o out", f"echo {SHOW_INDEX[prefix]} {cores} $PWD")
    ferry.run(job, "--workers", 1, "-j", 1)
    written = "".join(path.read_text() for path in sorted(ferry.work.glob("out*")))
    assert written == ferry.logs() == f"3 2 {ferry.work}\n5 2 {ferry.work}\n"
    assert max(job.cores for job in site.stand_in.jobs()) == 2


@pytest.mark.parametrize("directive, value", [("#SBATCH --export=A=1,ALL", "1"), ("#PBS -v A=1,UNSET", "1"),
                                              ("#PBS -v \"A='x,y',B=2\"", "x,y"),
                                              ('#BSUB -env "all,A=1"', "1")])
def test_a_name_after_a_variable_is_no_part_of_its_value(ferry, directive, value):
    ferry.run(script(ferry, directive, 'echo "$A"'))
    assert ferry.logs() == value + "\n"


def test_a_launcher_in_a_comment_makes_no_ranks(ferry):
    ferry.run(script(ferry, "#$ -pe smp 2", "# mpirun ./old\necho $OMP_NUM_THREADS"))
    assert ferry.logs() == "2\n"


@pytest.mark.parametrize("own_path", ["$0", "${BASH_SOURCE[0]}"])
def test_a_script_with_windows_line_ends_finds_its_own_folder(ferry, own_path):
    ferry.write("jobs/job.sh", f'#!/bin/bash\r\n#SBATCH -c 1\r\ncd "$(dirname "{own_path}")"\r\n'
                               'echo "$1" >made\r\n')
    ferry.run("jobs/job.sh", "a b")
    assert ferry.read("jobs/made") == "a b\n"


@pytest.mark.parametrize("directive, options, seen", [
    ("#$ -t 1-10:4", [], "1 10 4"), ("#$ -t 1-100:100", [], "1 100 100"),
    ("#$ -t 1-100:10", ["--each", "index=31"], "1 100 10"),
    ("#$ -t 1-2", ["--each", "index=7..9"], "7 9 1"),
    ("#SBATCH -a 0-9", ["--each", "index=7,9"], "0 9 1 10"), ("#SBATCH -a 1,5,7-9", [], "1 9 1 5")])
def test_an_arrays_bounds_are_those_that_were_written(ferry, directive, options, seen):
    names = "$SGE_TASK_{FIRST,LAST,STEPSIZE} $SLURM_ARRAY_TASK_{MIN,MAX,STEP,COUNT}"
    ferry.run(script(ferry, directive, "echo " + names), *options)
    assert set(ferry.logs().splitlines()) == {seen}


@pytest.mark.parametrize("kind, directives, wanted", [
    ("pbs", "#PBS -l nodes=node7:ppn=2:haswell", ":host=node7:haswell=True "),
    ("torque", "#PBS -l nodes=node7:ppn=2:haswell", "nodes=node7:ppn=2:haswell,"),
    ("lsf", '#BSUB -R "select[a || b]"\n#BSUB -R "select[c]"', "select[c && (a || b)]"),
    ("lsf", '#BSUB -gpu "num=1:gmem=20G"', "-gpu num=1:gmem=20G ")])
def test_what_a_script_asks_of_its_nodes_joins_ferrys_own_request(site, directives, wanted):
    assert wanted in submitted(site.ferry, directives)
