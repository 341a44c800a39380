"""GPUs, of which the test cluster's node3 has two fake ones, of the type t4."""
import pytest

SHOW = ["--", "printenv", "CUDA_VISIBLE_DEVICES"]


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
    site.configure(gpu_type="t4")
    assert ferry("run", "--gpus", 1, *SHOW).out == "0\n"
    assert any(one.endswith("gpu:t4:1") for one in gpus_asked(site))
    site.configure(gpu_type="h100")
    ferry("run", "--gpus", 1, *SHOW, code=(2, 3))
    assert ferry("run", "--gpus", "t4:1", *SHOW).out == "0\n"


@pytest.mark.only("slurm")
def test_the_profiles_type_alone_asks_for_no_gpu(ferry, site):
    site.configure(gpu_type="t4")
    ferry("run", "--", "true")
    assert set(gpus_asked(site)) == {"N/A"}


@pytest.mark.only("slurm")
def test_an_unknown_type_and_too_many(ferry, site):
    said = ferry("run", "--gpus", "a100:1", *SHOW, code=2).err
    assert "a100" in said and "t4" in said
    ferry("run", "--gpus", 3, *SHOW, code=3)
    assert site.testbed.all_jobs() == []
    ferry.assert_no_run()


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
    probe = ferry.probe("sleep 0.3")
    ferry("run", probe.script, "--each", "i=1..4", "--gpus", 1)
    assert probe.most_at_once() == 2
    assert ferry("run", "--gpus", 2, *SHOW).out == "0,1\n"
    assert "2 GPUs" in ferry("run", "--gpus", 3, *SHOW, code=2).err


@pytest.mark.only("local")
def test_the_users_own_choice_of_devices_is_what_is_shared(ferry, site):
    site.configure(node_gpus=None)
    script = ferry.write("a.R", 'Sys.sleep(0.5)\nwriteLines(Sys.getenv("CUDA_VISIBLE_DEVICES"))\n')
    ferry("run", script, "--each", "i=1..4", "--gpus", 1, env={"CUDA_VISIBLE_DEVICES": "5,7"})
    assert set(ferry.logs().split()) == {"5", "7"}


@pytest.mark.only("local")
@pytest.mark.parametrize("value", ["t4:", "-1", "1.5", "t4:two"])
def test_a_count_that_is_none(ferry, value):
    assert "--gpus" in ferry("run", f"--gpus={value}", *SHOW, code=2).err
