"""R's ways to use several hosts: Rmpi, snow and socket clusters."""
import pytest

WHO = 'who <- function(...) paste("worker", Sys.info()[["nodename"]], runif(1))\n'

# Each with its options, and the number of processes that answer.
SCRIPTS = {
    "rmpi_spawns": (["--spawn"], 4, """
        library(Rmpi)
        mpi.spawn.Rslaves(quiet = TRUE)
        mpi.bcast.Robj2slave(who)
        writeLines(unlist(mpi.remote.exec(who())))
        invisible(mpi.close.Rslaves())
        mpi.quit()
    """),
    "snow_spawns": (["--spawn"], 3, """
        library(snow)
        cluster <- makeCluster(3, type = "MPI")
        writeLines(unlist(clusterCall(cluster, who)))
        invisible(stopCluster(cluster))
    """),
    "snow_on_ranks": ([], 3, """
        library(snow)
        cluster <- getMPIcluster()
        writeLines(unlist(clusterCall(cluster, who)))
        stopCluster(cluster)
    """),
    "sockets": (["--spawn"], 4, """
        cluster <- parallel::makeCluster(strsplit(Sys.getenv("FERRY_HOSTS"), ",")[[1]])
        writeLines(unlist(parallel::clusterCall(cluster, who)))
        parallel::stopCluster(cluster)
    """),
}


def workers_in(output):
    return [line.split()[1:] for line in output.splitlines() if line.startswith("worker ")]


@pytest.mark.parametrize("way", SCRIPTS)
def test_workers_answer_from_each_node_and_end_cleanly(ferry, site, two_nodes, await_nothing_left, way):
    options, count, code = SCRIPTS[way]
    script = ferry.write("fit.R", WHO + code)
    result = ferry("run", script, "--ranks", 4, *two_nodes, "--rng-seed", 1, *options)
    hosts, draws = zip(*workers_in(result.out))
    assert len(set(draws)) == len(draws) == count
    assert len(set(hosts)) == (1 if site.name == "local" else 2)
    assert "background" not in result.err
    await_nothing_left()


@pytest.mark.only("local", "slurm")
def test_a_plain_task_lists_its_cores_as_hosts(ferry):
    script = ferry.write("fit.R", WHO + SCRIPTS["sockets"][2])
    assert len(workers_in(ferry("run", script, "--cpus", 2).out)) == 2


@pytest.mark.only("local", "slurm")
def test_an_error_in_one_rank_ends_the_rest_and_is_what_is_shown(ferry, two_nodes, await_nothing_left):
    ferry.write("fit.R", 'library(Rmpi)\nif (mpi.comm.rank(0) == 1) stop("singular")\nmpi.barrier(0)\n')
    result = ferry("run", "fit.R", "--ranks", 2, *two_nodes, "--json", code=1)
    assert ferry.column("exit_code") == [1]
    assert "singular" in ferry("status", "last").out + result.err
    await_nothing_left()


@pytest.mark.only("slurm")
def test_an_error_in_the_master_ends_its_workers(ferry, two_nodes, await_nothing_left):
    ferry.write("fit.R", 'library(Rmpi)\nmpi.spawn.Rslaves(nslaves = 2, quiet = TRUE)\nstop("singular")\n')
    ferry("run", "fit.R", "--ranks", 3, *two_nodes, "--spawn", code=1)
    assert ferry.column("exit_code") == [1]
    await_nothing_left()


@pytest.mark.only("local")
def test_a_script_that_spawns_is_told_of_the_option(ferry):
    script = ferry.write("fit.R", WHO + SCRIPTS["rmpi_spawns"][2])
    assert "--spawn" in ferry("run", script, "--ranks", 2, code=(1, 2)).err
