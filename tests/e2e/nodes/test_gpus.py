"""GPUs, of which the test cluster's node3 has two fake ones, of the type t4."""
import re

import pytest

from harness.client import counts
from harness.site import profile

SHOW = ["--", "printenv", "CUDA_VISIBLE_DEVICES"]


def use_profile(site, **keys):
    site.ferry.write(site.ferry.user_settings.parent / "sites/mine.toml", profile(**keys))
    site.configure(profile="mine")


def gpus_asked(site):
    """What each of this test's jobs asked Slurm for."""
    return [site.testbed.alice("squeue", "-h", "--states=all", "-j", job.id, "-o%b").strip()
            for job in site.testbed.all_jobs()]


@pytest.mark.only("slurm")
def test_type_and_count_reach_the_worker_and_no_small_job(ferry, site):
    run = ferry.run("--gpus", "t4:2", "--mail", site.address, *SHOW)
    ferry.await_idle()
    assert ferry.logs(run["id"]) == "0,1\n"
    asked = gpus_asked(site)
    assert len(asked) > 1
    assert [one.removeprefix("gres:") for one in asked if one != "N/A"] == ["gpu:t4:2"]


@pytest.mark.only("slurm")
def test_the_profiles_type_is_used_unless_one_is_typed(ferry, site):
    use_profile(site, gpu_type="t4")
    assert ferry("run", "--gpus", 1, *SHOW).out == "0\n"
    assert any(one.endswith("gpu:t4:1") for one in gpus_asked(site))
    use_profile(site, gpu_type="h100")
    ferry("run", "--gpus", 1, *SHOW, code=(2, 3))
    assert ferry("run", "--gpus", "t4:1", *SHOW).out == "0\n"


@pytest.mark.only("slurm")
def test_the_profiles_type_alone_asks_for_no_gpu(ferry, site):
    use_profile(site, gpu_type="t4")
    ferry("run", "--", "true")
    assert set(gpus_asked(site)) == {"N/A"}


@pytest.mark.only("slurm")
def test_an_unknown_type_and_too_many(ferry, site):
    said = ferry("run", "--gpus", "a100:1", *SHOW, code=2).err
    assert "a100" in said and "t4" in said
    assert site.testbed.all_jobs() == []
    assert "--gpus" in ferry("run", "--gpus", 3, *SHOW, code=3).err
    assert site.live_jobs() == []
    ferry.assert_no_run()


@pytest.mark.only("gridengine", "pbs", "torque", "lsf")
def test_the_type_is_asked_for_in_each_dialect(ferry, site):
    """These sites have GPUs of no type, so the lines are only read."""
    def line(*options):
        return str(ferry.run("--dry-run", *options, *SHOW)["submissions"][0]["command"])

    asked = {"gridengine": "gpu=2,gpu_type={}", "pbs": ":ngpus=2:gpu_type={}", "torque": ":gpus=2:{}",
             "lsf": "num=2:gmodel={}"}[site.name]
    use_profile(site, gpu_type="t4")
    assert asked.format("t4") in line("--gpus", 2)
    assert asked.format("a100") in line("--gpus", "a100:2")
    assert "t4" not in line()


@pytest.mark.only("gridengine")
def test_a_gpu_that_grid_engine_counts_for_each_slot(ferry, site):
    probe = ferry.probe("gate")
    ferry.detach(probe.script, "--gpus", 1, "--cpus", 4)
    probe.await_starts(1)
    assert "hc:gpu=1" in ferry.shell("qhost", "-F", "gpu").out


@pytest.mark.only("local", "slurm")
def test_a_device_passes_to_the_next_task_and_is_never_shared(ferry):
    probe = ferry.probe('echo "$CUDA_VISIBLE_DEVICES" >device.$FERRY_TASK; gate')
    run = ferry.detach(probe.script, "--each", "i=1..3", "--gpus", 1, "-j", 2, "--workers", 1)

    def device(task):
        path = ferry.work / f"device.{task}"
        return ferry.until(lambda: path.exists() and path.read_text().strip(), f"task {task}")

    assert {device(1), device(2)} == {"0", "1"}
    probe.open(2)
    assert device(3) == device(2)
    probe.open()
    ferry("wait", run)
    assert len({start.worker for start in probe.starts()}) == 1


@pytest.mark.only("local")
def test_this_machine_runs_no_more_tasks_than_it_has_gpus(ferry):
    probe = ferry.probe("gate")
    run = ferry.detach(probe.script, "--each", "i=1..4", "--gpus", 1)
    probe.await_starts(2)
    ferry.await_status(run, lambda status: status["tasks"] == counts(running=2, waiting=2), "two to wait")
    probe.open()
    ferry("wait", run)
    assert probe.most_at_once() == 2
    assert ferry("run", "--gpus", 2, *SHOW).out == "0,1\n"
    assert "2 GPUs" in ferry("run", "--gpus", 3, *SHOW, code=2).err


@pytest.mark.only("local")
def test_the_users_own_choice_of_devices_is_what_is_shared(ferry, site):
    site.configure(node_gpus=None)
    probe = ferry.probe('echo "device $CUDA_VISIBLE_DEVICES"; gate')
    run = ferry.detach(probe.script, "--each", "i=1..4", "--gpus", 1, env={"CUDA_VISIBLE_DEVICES": "5,7"})
    probe.await_starts(2)
    probe.open()
    ferry("wait", run)
    assert set(re.findall(r"device (.*)", ferry.logs())) == {"5", "7"}


@pytest.mark.only("local")
@pytest.mark.parametrize("value", ["t4:", "-1", "1.5", "t4:two"])
def test_a_count_that_is_none(ferry, value):
    assert "--gpus" in ferry("run", f"--gpus={value}", *SHOW, code=2).err
