"""`ferry notebook` from a laptop: real Jupyter on a compute node, through the tunnel."""
import contextlib
import json
import signal
from pathlib import Path

import pytest

from harness.notebooks import Browser, api, await_address, install_rstudio_stand_in, request


@pytest.fixture
def ferry(laptop, slurm):
    laptop.add(scheduler=None, mem="1G")
    return laptop


def assert_one_job_and_no_trace(ferry):
    ferry.until(lambda: not ferry.slurm.live_jobs(), "the job to end")
    assert len(ferry.slurm.all_jobs()) == 1
    assert ferry.json("status") == []
    assert list(ferry.account.workspace.rglob("spec.json")) == []


def save_text(url, name, text):
    content = json.dumps({"type": "file", "format": "text", "content": text})
    assert api(url, f"contents/{name}", content, "PUT")[0] == 201


def holding(secret, paths):
    def holds(path):
        with contextlib.suppress(OSError):
            return path.is_file() and secret.encode() in path.read_bytes()

    return list(filter(holds, paths))


def test_a_days_work_in_a_browser(ferry, slurm, repository, tmp_path):
    repository.add("tiny")
    ferry.write("fit.R", "library(tiny)\n")
    visit = ferry.background("notebook")
    url = await_address(visit)
    with Browser(tmp_path) as browser:
        browser.open(url.partition("?")[0])
        browser.shown("#password_input")
        browser.open(url)
        browser.new_r_notebook()
        said = browser.run_cell('kept <- 6 * 7; cat(tiny::hello(), Sys.info()[["nodename"]])')
        assert said.startswith("tiny 1.0 node")

        visit.process.send_signal(signal.SIGINT)
        assert visit.finish() == 130
        assert "ferry notebook --stop" in visit.text()
        assert [job.state for job in slurm.live_jobs()] == ["RUNNING"]
        visit = ferry.background("notebook")
        assert await_address(visit) == url
        assert browser.run_cell("cat(kept)") == "42"

        browser.save()
        browser.quit_jupyter()
        assert visit.finish() == 0
    assert "tiny 1.0 node" in ferry.read("Untitled.ipynb")
    assert request(url)[0] is None
    assert_one_job_and_no_trace(ferry)


def test_detached_it_keeps_its_secret_outlasts_a_logout_and_is_stopped(ferry, slurm, alice):
    ferry.configure("hpc", jupyterhub="https://hub.example.invalid")
    result = ferry("notebook", "--detach", "--json")
    notebook = json.loads(result.out)
    url, secret = notebook["url"], notebook["secret"]
    assert "hub.example.invalid" in result.err
    assert url.startswith("http://127.0.0.1:") and notebook["host"].startswith("node")
    assert api(url.partition("?")[0], "contents")[0] == api(url + "0", "contents")[0] == 403
    save_text(url, "made.txt", "kept")
    assert api(url, "contents/missing")[0] == 404  # which Jupyter logs, with the address

    assert holding(secret, Path("/proc").glob("[0-9]*/cmdline")) == []
    assert holding(secret, [*ferry.root.rglob("*"), *(slurm.state / "log").rglob("*")]) == []
    logs = ferry("logs", notebook["id"])
    assert "404" in logs.out + logs.err and secret not in logs.out + logs.err
    kept = holding(secret, alice.home.rglob("*"))
    assert kept and not [path for path in kept if "log" in path.name]
    assert slurm.testbed("run", "-u", "bob", "cat", *kept, check=False) == ""

    ferry("logout")
    assert request(url)[0] is None
    assert ferry("notebook", "--detach").out == url + "\n"
    assert "made.txt" in api(url, "contents")[1]
    ferry("notebook", "--stop")
    assert ferry.read("made.txt") == "kept"
    assert request(url)[0] is None
    assert_one_job_and_no_trace(ferry)


def test_a_cancel_from_outside_ends_it_with_no_second_job(ferry, slurm):
    visit = ferry.background("notebook")
    save_text(await_address(visit), "made.txt", "kept")
    slurm.alice("scancel", "--user=alice")
    assert visit.finish() == 0
    assert ferry.read("made.txt") == "kept"
    assert_one_job_and_no_trace(ferry)


def test_one_that_ended_unattended_brings_its_files_to_the_next(ferry, slurm):
    first = ferry.json("notebook", "--detach")
    save_text(first["url"], "made.txt", "kept")
    slurm.alice("scancel", "--user=alice")
    ferry.until(lambda: not slurm.live_jobs(), "the job to end")
    second = ferry.json("notebook", "--detach")
    assert second["secret"] != first["secret"]
    assert ferry.read("made.txt") == "kept"
    assert "kept" in api(second["url"], "contents/made.txt")[1]


def test_the_tunnel_comes_back_after_a_lost_connection(ferry):
    url = await_address(ferry.background("notebook"))
    ferry.kill_connection()
    ferry.until(lambda: api(url, "contents")[0] == 200, "the tunnel to open again")


def test_rstudio_stand_in_through_the_tunnel(laptop, slurm, alice):
    install_rstudio_stand_in(alice.wrap)
    laptop.add(scheduler=None, mem="1G")
    result = laptop("notebook", "--rstudio", "--detach", "--env", "COLOUR=teal")
    url = result.out.strip()
    password = result.err.partition("as alice with the password ")[2].split()[0]
    assert request(url, "alice guess")[0] == request(url, f"bob {password}")[0] == 403
    assert "/project teal node" in request(url, f"alice {password}")[1]
    laptop("notebook", "--stop")
    assert_one_job_and_no_trace(laptop)
