"""Cores, memory, time, GPUs and ranks reach the job in its scheduler's own terms."""
import pytest

MIB = 1 << 20
OWN_CORES = {"gridengine": "NSLOTS", "pbs": "NCPUS", "torque": "PBS_NUM_PPN", "slurm": "SLURM_CPUS_PER_TASK",
             "local": "FERRY_CPUS", "lsf": "LSB_DJOB_NUMPROC-2"}  # which LSF's open relatives do not set

RANKS = r"""
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    int rank, size, sum;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    printf("%d %d %d %s\n", rank, size, sum, getenv("FERRY_HOSTS"));
    return MPI_Finalize();
}
"""


def allocation_for(ferry, site, *options):
    probe = ferry.probe("gate")
    ferry.detach(probe.script, *options)
    probe.await_starts(1)
    [job] = site.await_running()
    return site.allocation(job)


@pytest.mark.but("local")
def test_cores_memory_and_time_reach_the_job(ferry, site):
    given = allocation_for(ferry, site, "--cpus", 2, "--mem", "700M", "--time", "95m")
    assert given.cores == 2
    assert 95 * 60 <= given.seconds <= 100 * 60
    # Grid Engine limits address space, of which even an idle R maps hundreds of megabytes more than it uses.
    least, most = (1200, 3000) if site.name == "gridengine" else (700, 1024)
    assert least * MIB <= given.memory <= most * MIB
    assert given.memory_limit is None or 700 * MIB <= given.memory_limit <= 1024 * MIB


@pytest.mark.only("lsf")
@pytest.mark.parametrize("rules", [{"unit": None}, {"unit": "GB"}, {"reserve_per_task": True}],
                         ids=["no-unit", "gigabytes", "per-task"])
def test_memory_follows_the_sites_unit_and_scope(ferry, site, rules):
    site.set_rules(**rules)
    given = allocation_for(ferry, site, "--cpus", 4, "--mem", "2500M")
    assert 2500 * MIB <= given.memory <= 3072 * MIB
    assert 2500 * MIB <= given.memory_limit <= 3072 * MIB


def test_tasks_that_share_a_worker_each_see_their_own_cores(ferry, site):
    probe = ferry.probe("gate; echo $FERRY_CPUS $OMP_NUM_THREADS ${%s}" % OWN_CORES[site.name])
    run = ferry.detach(probe.script, "--each", "i=1..2", "--cpus", 2, "-j", 2,
                       *["--workers", 1] * (site.name != "local"))
    probe.await_starts(2)
    if site.commands:
        assert [site.allocation(job).cores for job in site.await_running()] == [4]
    probe.open()
    ferry("wait", run)
    assert ferry.logs() == "2 2 2\ntask 1\n2 2 2\ntask 2\n"


def test_tasks_that_share_a_worker_see_separate_gpus(ferry, site):
    if site.gpus < 2:
        site.cannot("offer two GPUs on a node")
    probe = ferry.probe('echo "$CUDA_VISIBLE_DEVICES" >devices.$FERRY_TASK; gate')
    run = ferry.detach(probe.script, "--each", "i=1..2", "--gpus", 1, "-j", 2, "--workers", 1)
    assert len({start.worker for start in probe.await_starts(2)}) == 1
    if site.commands:
        assert [site.allocation(job).gpus for job in site.await_running()] == [2]
    probe.open()
    ferry("wait", run)
    first, second = ((ferry.work / f"devices.{task}").read_text().strip() for task in (1, 2))
    assert first and second and first != second and "," not in first + second


def test_an_mpi_program_runs_with_two_ranks(ferry, site):
    if ferry.shell("sh", "-c", "command -v mpicc", code=(0, 1, 127)).code:
        site.cannot("build an MPI program without mpicc")
    ferry.shell("mpicc", "-o", "ranks", ferry.write("ranks.c", RANKS))
    ferry.env.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
    rows = sorted(map(str.split, ferry("run", "--ranks", 2, "--mem", "1G", "--", "./ranks").out.splitlines()))
    assert [row[:3] for row in rows] == [["0", "2", "1"], ["1", "2", "1"]]
    assert rows[0][3] == rows[1][3] and len(rows[0][3].split(",")) == 2
    ferry.await_idle()


@pytest.mark.only("pbs", "torque")
@pytest.mark.parametrize("start", [[], ["--cold"]])
def test_tasks_are_in_the_jobs_session_by_which_pbs_counts_them(ferry, start):
    ferry.write("session.R", 'stat <- function(pid) scan(file.path("/proc", pid, "stat"), "", quiet = TRUE)\n'
                             'cat(stat("self")[[6]] == stat(stat("self")[[4]])[[6]], "\\n")\n')
    ferry("run", "session.R", "--each", "i=1..3", "--workers", 1, *start)
    assert ferry.logs().split() == ["TRUE"] * 3
