"""Job scripts on real Slurm and Grid Engine, in their own dialect and in others."""
import pytest

from harness.client import counts
from harness.schedulers.on_testbed import GridEngineSite


def script(ferry, directives, body=":", shell="/bin/bash"):
    return ferry.write("job.sh", f"#!{shell}\n{directives}\n{body}\n")


def lines(ferry, name):
    return (ferry.work / name).read_text().splitlines()


@pytest.fixture
def gridengine(testbed):
    """A sandbox whose scheduler is Grid Engine. Its jobs are gone when the test is."""
    site = GridEngineSite(testbed)
    yield site.ferry
    site.close()


def test_an_array_runs_past_max_array_size(ferry):
    job = script(ferry, "#SBATCH --array=0-20000:10000 -o out_%a -A def-alice", "echo $SLURM_ARRAY_TASK_ID")
    assert "array" in ferry.shell("sbatch", job, code=1).err
    ferry.run(job)
    assert [lines(ferry, f"out_{index}") for index in (0, 10000, 20000)] == [["0"], ["10000"], ["20000"]]


def test_a_large_array_is_packed_and_its_throttle_kept(ferry):
    ferry.run(script(ferry, "#SBATCH --array=1-1500%2 --time=0:10 -o all.out", "echo $SLURM_ARRAY_TASK_ID"))
    assert sorted(map(int, lines(ferry, "all.out"))) == list(range(1, 1501))
    assert len([job for job in ferry.status()["jobs"] if job["role"] == "worker"]) <= 2


def test_slurm_is_given_what_the_script_asks_unless_an_option_differs(ferry):
    directives = "#SBATCH -p cpubase_b2 -A def-bob -c 2 --time=90\n#SBATCH -w node2 --comment='my fit'"
    job = script(ferry, directives, "squeue -h -j $SLURM_JOB_ID -o '%P|%a|%C|%l|%N|%k'")
    assert "warning" not in ferry("run", job).err
    assert ferry.logs() == "cpubase_b2|def-bob|2|1:31:00|node2|my fit\n"
    ferry.run(job, "--queue", "cpubase_b1", "--account", "def-alice", "--cpus", 1, "--time", "10m",
              "--option=--comment=typed")
    assert ferry.logs() == "cpubase_b1|def-alice|1|11:00|node2|typed\n"


def test_cores_may_be_asked_for_each_gpu(ferry):
    directives = "#SBATCH --gres=gpu:2 --cpus-per-gpu=2"
    ferry.run(script(ferry, directives, "echo $CUDA_VISIBLE_DEVICES $FERRY_CPUS"))
    assert ferry.logs() == "0,1 4\n"


def test_srun_starts_the_ranks_on_their_nodes(ferry):
    ferry.run(script(ferry, "#SBATCH -N 2 --ntasks-per-node=2 -o out",
                     "scontrol show hostnames; srun printenv SLURMD_NODENAME | sort"))
    first, second, *ranks = lines(ferry, "out")
    assert first != second and ranks == [first, first, second, second]


@pytest.mark.parametrize("shell", ["/bin/sh", "/bin/bash -l"])
def test_srun_works_in_an_array_whose_tasks_share_a_job(ferry, shell):
    ferry.run(script(ferry, "#SBATCH -a 5-6 -o %j.out", "srun printenv SLURM_ARRAY_TASK_ID", shell),
              "--workers", 1)
    assert sorted(path.read_text() for path in ferry.work.glob("*.out")) == ["5\n", "6\n"]


def test_steps_that_have_memory_for_each_core_run_side_by_side(ferry):
    step = "srun -n1 --exclusive sh -c 'touch $0; until [ -e a -a -e b ]; do sleep 0.1; done'"
    ferry.run(script(ferry, "#SBATCH -n 2 --mem-per-cpu=100 -t 0:20", f"{step} a & {step} b; wait"))


def test_a_pbs_array_runs_on_slurm(ferry):
    job = script(ferry, "#PBS -J 0-4:2 -l select=1:ncpus=2:mem=200mb,walltime=10:00\n"
                 "#PBS -q workq -A def-bob -j oe -o logs/^array_index^.log\n#PBS -W group_list=lab",
                 'cd "$PBS_O_WORKDIR"; echo $PBS_ARRAY_INDEX $NCPUS $SLURM_JOB_ACCOUNT; wc -l <$PBS_NODEFILE')
    said = ferry("run", job).err
    assert "workq" in said and "group_list=lab" in said
    assert ferry.status()["tasks"] == counts(done=3)
    for index in 0, 2, 4:
        assert lines(ferry, f"logs/{index}.log") == [f"{index} 2 def-bob", "1"]


def test_a_slurm_array_runs_on_grid_engine(gridengine):
    job = script(gridengine, "#SBATCH --array=0-4:2%2 -n 2 --mem=300 -t 10 -o %a.out -e %a.err --qos=high",
                 "srun sh -c 'echo $SLURM_ARRAY_TASK_ID $SLURM_PROCID' | sort; echo $QUEUE >&2")
    assert "--qos=high" in gridengine("run", job).err
    for index in 0, 2, 4:
        assert lines(gridengine, f"{index}.out") == [f"{index} 0", f"{index} 1"]
        assert lines(gridengine, f"{index}.err") == ["all.q"]


def test_a_grid_engine_script_does_what_it_does_under_qsub(gridengine):
    job = script(gridengine, "#$ -S /bin/bash -cwd -N fit -j y -o $JOB_NAME.$TASK_ID\n"
                 "#$ -pe smp 2 -t 2-4:2 -l hostname=node5",
                 "echo $SGE_TASK_ID $SGE_TASK_LAST $NSLOTS $SGE_O_WORKDIR $PWD\n"
                 "cut -d' ' -f1,2 $PE_HOSTFILE >&2")
    gridengine.shell("qsub", "-sync", "y", job)
    expected = {name: lines(gridengine, name) for name in ("fit.2", "fit.4")}
    assert "warning" not in gridengine("run", job).err
    for name, once in expected.items():
        assert once[-1] == "node5 2" and lines(gridengine, name) == once + once


def test_a_command_under_srun_sees_its_own_tasks_job_id(ferry):
    ferry.run(script(ferry, "#SBATCH -a 1-3", "srun printenv SLURM_JOB_ID"), "--workers", 1)
    assert len(set(ferry.logs().split())) == 3


@pytest.mark.parametrize("directive, wanted, unwanted", [
    ("#PBS -l select=2:ncpus=1:mem=100mb", ["--nodes=1", "--ntasks=2"], "--exclusive"),
    ("#PBS -l select=2:ncpus=1:mem=100mb,place=scatter:excl", ["--nodes=2", "--exclusive"], "warning"),
    ("#BSUB -x", ["--exclusive"], "warning")])
def test_chunks_may_share_a_node_and_a_whole_one_is_asked_for_anywhere(ferry, directive, wanted, unwanted):
    result = ferry("run", script(ferry, directive), "--dry-run")
    said = result.out + result.err
    assert all(word in said for word in wanted) and unwanted not in said


def test_an_array_of_mpi_scripts_reaches_other_hosts_on_grid_engine(gridengine):
    body = "mpirun sh -c 'echo $SGE_TASK_ID $(hostname)' | sort -u"
    gridengine.run(script(gridengine, "#$ -cwd -t 5-6 -pe mpi2 4", body), "--workers", 1)
    assert gridengine.logs().split() == "5 login1 5 node5 6 login1 6 node5".split()


def test_srun_without_slurm_gives_every_node_a_rank(gridengine):
    body = "srun -N2 -n2 --distribution block hostname | sort; srun --ntasks-per-node=1 hostname | sort"
    gridengine.run(script(gridengine, "#SBATCH -N 2 --ntasks-per-node=2", body))
    assert gridengine.logs().split() == ["login1", "node5"] * 2


def test_one_schedulers_listing_is_never_taken_for_anothers(ferry, testbed):
    testbed.testbed("up", "gridengine")
    run = ferry.detach("--option=--hold", "--", "true")
    job = ferry.status(run)["jobs"][0]["id"]
    ferry("cancel", "--job", job, "--on", "gridengine", code=2)
    assert ferry.status(run)["state"] == "waiting"
    listings = {path.suffix for path in (ferry.home / ".ferry/listings").iterdir()}
    assert {".slurm", ".gridengine"} <= listings
