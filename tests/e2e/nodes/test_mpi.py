"""Compiled MPI programs: where their ranks run, and how they end."""
import socket
from collections import Counter

import pytest

from harness import samples
from harness.client import counts
from harness.samples import ranks_in


@pytest.fixture
def hybrid(ferry):
    return samples.program(ferry, "hybrid")


def assert_placed_as_listed(ranks, count):
    assert [(rank.number, rank.size) for rank in ranks] == [(number, count) for number in range(count)]
    for rank in ranks:
        assert [host.replace("localhost", socket.gethostname()) for host in rank.hosts] == [
            other.host for other in ranks]


def test_each_rank_has_its_threads_on_its_own_node(ferry, site, hybrid, two_nodes, await_nothing_left):
    result = ferry("run", "--ranks", 2, *two_nodes, "--cpus", 2, "--", hybrid)
    ranks = ranks_in(result.out)
    assert_placed_as_listed(ranks, 2)
    assert [rank.threads for rank in ranks] == [2, 2]
    assert len({rank.host for rank in ranks}) == (1 if site.name == "local" else 2)
    assert "background" not in result.err
    await_nothing_left()


@pytest.mark.only("slurm", "gridengine")
def test_ranks_that_do_not_divide_among_the_nodes(ferry, hybrid):
    result = ferry("run", "--ranks", 3, "--nodes", 2, "--", hybrid)
    ranks = ranks_in(result.out)
    assert_placed_as_listed(ranks, 3)
    assert sorted(Counter(rank.host for rank in ranks).values()) == [1, 2]
    assert "srun" not in result.err


@pytest.mark.only("slurm", "gridengine")
def test_ranks_that_overflow_a_node_take_a_second(ferry, hybrid):
    ranks = ranks_in(ferry("run", "--ranks", 3, "--cpus", 4, "--", hybrid).out)
    assert_placed_as_listed(ranks, 3)
    assert sorted(Counter(rank.host for rank in ranks).values()) == [1, 2]


@pytest.mark.only("slurm", "gridengine")
def test_nodes_alone_start_the_script_once_and_it_reaches_the_others(ferry):
    ferry.write("each.sh", 'for host in $(<"$FERRY_HOSTFILE"); do\n'
                           '  "$FERRY_RSH" "$host" \'echo "$(hostname) $FERRY_HOSTS $PWD"\'\ndone\n')
    first, second = map(str.split, ferry("run", "each.sh", "--nodes", 2).out.splitlines())
    assert first[0] != second[0]
    assert first[1:] == second[1:] == [f"{first[0]},{second[0]}", str(ferry.work)]


def test_a_sweep_in_which_a_rank_crashes_and_another_aborts(ferry, hybrid, two_nodes, await_nothing_left):
    ferry("run", "--ranks", 3, *two_nodes, "--each", "how=well,crash,abort,fine", "--workers", 1, "--",
          hybrid, code=1)
    assert ferry.status()["tasks"] == counts(done=2, failed=2)
    assert ferry.column("exit_code") == [0, 139, 7, 0]
    assert ferry.column("attempts") == [1] * 4
    for task in 1, 4:
        assert_placed_as_listed(ranks_in(ferry.logs("last", "--task", task)), 3)
    await_nothing_left()


def test_cancel_ends_every_rank(ferry, hybrid, two_nodes, await_nothing_left):
    run = ferry.detach("--ranks", 3, *two_nodes, "--", hybrid, "hang")
    ferry.until(lambda: len(ranks_in(ferry("logs", run, code=(0, 1)).out)) == 3, "every rank to start")
    ferry("cancel", run)
    await_nothing_left()
    assert ferry.status(run)["tasks"] == counts(cancelled=1)


@pytest.mark.only("slurm")
def test_a_rank_that_runs_out_of_memory_on_another_node(ferry, hybrid, await_nothing_left):
    result = ferry("run", "--ranks", 2, "--nodes", 2, "--mem", "400M", "--", hybrid, "hog", code=1)
    assert ferry.column("reason") == ["out_of_memory"]
    assert "--mem" in result.err
    ferry("resume", "last", "--mem", "2G")
    await_nothing_left()


@pytest.mark.only("slurm", "gridengine")
def test_ranks_on_another_node_are_started_by_the_scheduler(ferry, site):
    """So they count against the job, and end with it."""
    ferry.write("parents.sh", "for ((p = $$; p > 1; p = $(ps ho ppid $p))); do ps ho comm $p; done | xargs")
    chains = ferry("run", "parents.sh", "--ranks", 2, "--nodes", 2, "--cpus", 2).out.splitlines()
    starter = {"slurm": "slurmstepd", "gridengine": "qrsh_starter"}[site.name]
    [remote] = [chain for chain in chains if "mpiexec" not in chain][-1:]
    assert len(chains) == 2 and starter in remote
    assert site.name != "slurm" or not any("orted" in chain or "mpiexec" in chain for chain in chains)


@pytest.mark.only("pbs", "torque", "lsf")
def test_nodes_and_threads_are_asked_for_in_each_dialect(ferry, site):
    """A stand-in has one host, so the line is only read."""
    plan = ferry.run("--dry-run", "--ranks", 4, "--nodes", 2, "--cpus", 3, "--mem", "2G", "--", "true")
    asked = {"pbs": ["select=2:ncpus=6:mpiprocs=2:ompthreads=3", "place=scatter"],
             "torque": ["nodes=2:ppn=6"], "lsf": ["-n 12", "span[ptile=6]"]}[site.name]
    line = " ".join(plan["submissions"][0]["command"])
    assert [part for part in asked if part not in line] == []


@pytest.mark.only("local")
def test_a_site_can_name_its_own_launcher(ferry, site):
    site.configure(mpi_launcher="echo {ranks} of {cpus}:")
    assert ferry("run", "--ranks", 2, "--cpus", 2, "--", "true").out.split()[:3] == ["2", "of", "2:"]


@pytest.mark.only("local")
@pytest.mark.parametrize("options, word", [
    (["--spawn"], "--ranks"),
    (["--spawn", "--ranks", 1], "--ranks"),
    (["--ranks", 2, "--nodes", 3], "3 nodes"),
    (["--ranks", 0], "--ranks"),
    (["--ranks", "many"], "many"),
    (["--nodes", 0], "--nodes"),
    (["--ranks", 3, "--cpus", 2], "4 cores"),
], ids=lambda value: " ".join(map(str, value)) if isinstance(value, list) else "")
def test_options_that_do_not_fit_together(ferry, options, word):
    assert word in ferry("run", *options, "--", "true", code=2).err
    ferry.assert_no_run()


@pytest.mark.only("slurm", "gridengine")
def test_more_nodes_than_there_are(ferry, site):
    ferry("run", "--ranks", 40, "--nodes", 20, "--", "true", code=3)
    assert site.live_jobs() == []
    ferry.assert_no_run()


def test_a_colon_among_the_arguments_stays_text(ferry):
    ferry("run", "--ranks", 2, "--", "echo", "a", ":", "*")
    assert ferry.logs() == "a : *\n" * 2


@pytest.mark.only("local")
def test_a_typed_launcher_is_refused(ferry):
    assert "mpi_launcher" in ferry("run", "--ranks", 2, "--", "mpirun", "true", code=2).err
