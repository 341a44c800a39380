"""What a job script finds around it: variables, a host file, its folder, its output files, and srun."""
import socket

import pytest

HOST = socket.gethostname().split(".")[0]
BOTH = "echo out; echo err >&2"
# For `-n N -machinefile FILE COMMAND`. The cluster tests use a real one.
MPIEXEC = '#!/bin/bash\nfor ((rank = 0; rank < $2; rank++)); do PMI_RANK=$rank "${@:5}"; done\n'


def script(ferry, directives, body=BOTH, shell="/bin/bash"):
    return ferry.write("job.sh", f"#!{shell}\n{directives}\n{body}\n")


def outputs(ferry):
    return {str(path.relative_to(ferry.work)): " ".join(path.read_text().split())
            for path in ferry.work.rglob("*") if path.is_file() and path.name != "job.sh"}


@pytest.mark.parametrize("directives, expected", [
    ("#SBATCH -J fit -c 2 --mem=300 -a 4-8:2",
     "SLURM_JOB_NAME=fit SLURM_CPUS_PER_TASK=2 SLURM_CPUS_ON_NODE=2 SLURM_NTASKS=1 SLURM_MEM_PER_NODE=300 "
     "SLURM_JOB_NUM_NODES=1 SLURM_JOB_NODELIST={host} SLURM_SUBMIT_DIR={work} SLURM_ARRAY_JOB_ID=1 "
     "SLURM_ARRAY_TASK_ID=4 SLURM_ARRAY_TASK_MIN=4 SLURM_ARRAY_TASK_MAX=8 SLURM_ARRAY_TASK_STEP=2 "
     "SLURM_ARRAY_TASK_COUNT=3"),
    ("#SBATCH --ntasks-per-node=2 --mem-per-cpu=100",
     "SLURM_JOB_NAME=job.sh SLURM_NTASKS=2 SLURM_NTASKS_PER_NODE=2 SLURM_MEM_PER_CPU=100 "
     "SLURM_ARRAY_TASK_ID="),
    ("#$ -N fit -pe smp 2 -t 4-8:2 -v A=1,B=2",
     "JOB_NAME=fit JOB_ID=1 NSLOTS=2 NHOSTS=1 SGE_O_WORKDIR={work} SGE_TASK_ID=4 SGE_TASK_FIRST=4 "
     "SGE_TASK_LAST=8 SGE_TASK_STEPSIZE=2 A=1 B=2 SLURM_JOB_ID="),
    ("#$ -cwd", "NSLOTS=1 SGE_TASK_ID=undefined"),
    ("#PBS -N fit -l nodes=1:ppn=2 -t 4-5 -v A='1,2',B=3",
     "PBS_JOBNAME=fit PBS_NP=2 PBS_NUM_PPN=2 PBS_NUM_NODES=1 NCPUS=2 PBS_O_WORKDIR={work} PBS_ARRAYID=4 "
     "PBS_ARRAY_INDEX=4 A=1,2 B=3"),
    ("#BSUB -J fit[4-8:2] -n 2",
     "LSB_JOBID=1 LSB_DJOB_NUMPROC=2 LS_SUBCWD={work} LSB_JOBINDEX=4 LSB_JOBINDEX_END=8 LSB_JOBINDEX_STEP=2"),
    ("#BSUB -J fit", "LSB_JOBNAME=fit LSB_JOBINDEX=0 LSB_HOSTS={host}"),
], ids=["slurm-array", "slurm", "gridengine-array", "gridengine", "pbs", "lsf-array", "lsf"])
def test_a_script_sees_its_dialects_variables(ferry, directives, expected):
    expected = dict(pair.split("=") for pair in expected.format(host=HOST, work=ferry.work).split())
    ferry.run(script(ferry, directives, "env"))
    seen = dict(line.partition("=")[::2] for line in ferry.logs("last", "--task", 1).splitlines())
    assert {name: seen.get(name, "") for name in expected} == expected


@pytest.mark.parametrize("directives, body, expected", [
    ("#$ -pe smp 3", "cut -d' ' -f1,2 $PE_HOSTFILE", [HOST, "3"]),
    ("#PBS -l nodes=1:ppn=3", "cat $PBS_NODEFILE", [HOST] * 3),
    ("#PBS -l select=1:ncpus=3", "cat $PBS_NODEFILE", [HOST]),
    ("#PBS -l select=1:ncpus=4:mpiprocs=2", "cat $PBS_NODEFILE", [HOST] * 2),
    ("#BSUB -n 2", "cat $LSB_DJOB_HOSTFILE; echo $LSB_HOSTS $LSB_MCPU_HOSTS", [HOST] * 5 + ["2"]),
])
def test_a_script_runs_once_and_finds_its_host_file(ferry, directives, body, expected):
    ferry.run(script(ferry, directives, body))
    assert ferry.logs().replace("localhost", HOST).split() == expected


@pytest.mark.parametrize("directives, variable", [("#SBATCH -a 1-3", "SLURM_JOB_ID"),
                                                  ("#PBS -J 1-3", "PBS_JOBID")])
def test_each_task_of_each_run_has_a_job_id_of_its_own(ferry, directives, variable):
    for _ in range(2):
        ferry.run(script(ferry, directives, f'touch "${variable}.result"'))
    assert len(outputs(ferry)) == 6


@pytest.mark.parametrize("directives, expected", [
    ("#SBATCH -J fit", {}),
    ("#SBATCH -o /dev/null", {}),
    ("#SBATCH -J fit -o logs/%x-%j.out", {"logs/fit-1.out": "out err"}),
    ("#SBATCH -a 7,12 -o %A_%3a.out -e %a%%.err",
     {"1_007.out": "out", "1_012.out": "out", "7%.err": "err", "12%.err": "err"}),
    ("#SBATCH -o both -e both", {"both": "out err"}),
    ("#SBATCH -a 1-2%1 -o all", {"all": "out err out err"}),
    ("#$ -cwd -N fit -t 3 -o $JOB_NAME.$JOB_ID.$TASK_ID -e err", {"fit.1.3": "out", "err": "err"}),
    ("#$ -cwd -N fit -t 3 -o logs/ -e logs/", {"logs/fit.o1.3": "out", "logs/fit.e1.3": "err"}),
    ("#$ -cwd -j y -o both -e unused", {"both": "out err"}),
    ("#PBS -J 2-3 -j oe -o out.^array_index^", {"out.2": "out err", "out.3": "out err"}),
    ("#PBS -t 2-3 -o host:out", {"out-2": "out", "out-3": "out"}),
    ("#PBS -j eo -e both", {"both": "out err"}),
    ("#BSUB -J fit[3] -o %J.%I.out -e %J.%I.err", {"1.3.out": "out", "1.3.err": "err"}),
    ("#BSUB -o %J.%I", {"1.0": "out err"}),
])
def test_output_appears_where_the_script_asked_and_in_the_logs(ferry, directives, expected):
    ferry.run(script(ferry, directives))
    assert outputs(ferry) == expected
    logs = ferry("logs", "last", "--task", 1)
    assert (logs.out + logs.err).split() == ["out", "err"]


@pytest.mark.parametrize("directives, out, err", [
    ("#SBATCH -o o -e e", "out", "err"),
    ("#SBATCH -o o -e e --open-mode=append", "old out", "old err"),
    ("#$ -cwd -o o -e e", "old out", "old err"),
    ("#PBS -o o -e e", "out", "err"),
    ("#BSUB -o o -eo e", "old out", "err"),
    ("#BSUB -e e -oo o", "out", "old err"),
])
def test_an_old_file_is_replaced_or_added_to_as_in_the_dialect(ferry, directives, out, err):
    ferry.write("o", "old\n")
    ferry.write("e", "old\n")
    ferry.run(script(ferry, directives))
    assert outputs(ferry) == {"o": out, "e": err}


def test_joined_output_keeps_its_order(ferry):
    ferry.run(script(ferry, "#SBATCH -o log", "for i in {1..20}; do echo $i >&$((i % 2 + 1)); done"))
    assert outputs(ferry)["log"].split() == [str(i) for i in range(1, 21)]


def test_tasks_with_one_index_do_not_overwrite_each_other(ferry):
    job = script(ferry, "#SBATCH -o out.%a", "echo $FERRY_PARAM_model")
    ferry.run(job, "--each", "index=1,2", "--each", "model=a,b", "-j", 1)
    assert outputs(ferry) == {"out.1": "a b", "out.2": "a b"}


@pytest.mark.parametrize("pattern", ["job.sh", "%x"])
def test_output_never_replaces_the_script(ferry, pattern):
    job = script(ferry, f"#SBATCH -o {pattern}")
    before = (ferry.work / job).read_text()
    ferry.run(job)
    assert (ferry.work / job).read_text() == before
    assert "out" in ferry.read("job.sh.out")


def test_a_file_that_cannot_be_written_fails_the_task(ferry):
    ferry.write("logs", "a file, not a folder")
    assert "logs/out" in ferry("run", script(ferry, "#SBATCH -o logs/out"), code=1).err


def test_input_comes_from_the_file_named(ferry):
    ferry.write("in.4", "four\n")
    ferry.run(script(ferry, "#SBATCH -a 4 -i in.%a", "cat"))
    assert ferry.logs() == "four\n"


@pytest.mark.parametrize("directives, output", [
    ("#SBATCH -D sub -o out", "sub/out"), ("#$ -wd sub -o out", "sub/out"), ("#PBS -d sub -o out", "out"),
    ("#BSUB -cwd sub -o out", "sub/out")])
def test_a_script_starts_in_the_folder_that_it_names(ferry, directives, output):
    job = script(ferry, directives, "pwd")
    assert "sub" in ferry("run", job, code=2).err
    ferry.folder(ferry.work / "sub")
    ferry.run(job)
    assert outputs(ferry) == {output: str(ferry.work / "sub")}


@pytest.mark.parametrize("directives, is_mentioned", [("#PBS -N fit", True), ("#$ -N fit", True),
                                                      ("#$ -cwd", False), ("#SBATCH -J fit", False)])
def test_any_other_starts_where_ferry_was_typed(ferry, directives, is_mentioned):
    job = ferry.write("jobs/job.sh", f"{directives}\npwd\n")
    assert ("home folder" in ferry("run", job).err) == is_mentioned
    assert ferry.logs() == f"{ferry.work}\n"


@pytest.mark.parametrize("first, body, ran", [("/bin/sh", "echo ${BASH_VERSION:+bash}", "bash"),
                                              ("/usr/bin/env python3", "print('python')", "python")])
def test_the_shell_that_a_directive_names_replaces_only_another_shell(ferry, first, body, ran):
    ferry.run(script(ferry, "#$ -cwd -S /bin/bash", body, first))
    assert ferry.logs() == ran + "\n"


@pytest.mark.parametrize("shell, start", [("/bin/sh", ":"), ("/bin/bash", "PATH=$PWD/site:$PATH")])
def test_srun_works_without_slurm(ferry, shell, start):
    ferry.write("site/srun", "#!/bin/sh\nexit 1\n", executable=True)
    job = script(ferry, "#SBATCH -c 2", f"{start}; srun --cpu-bind cores sh -c 'echo ran; exit 3'", shell)
    assert "--cpu-bind cores" in ferry("run", job, code=1).err
    assert (ferry.logs().split()[-1], ferry.column("exit_code")) == ("ran", [3])


def test_srun_starts_each_rank_without_slurm(ferry):
    ferry.write(ferry.bin / "mpiexec", MPIEXEC, executable=True)
    ferry.run(script(ferry, "#SBATCH -n 2", "srun printenv SLURM_PROCID; srun -n1 echo once"))
    assert ferry.logs().split() == ["0", "1", "once"]
