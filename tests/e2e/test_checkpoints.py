"""Tasks that are longer than their time limit, on this machine. conformance/ has them cross jobs."""
import pytest

from harness import dmtcp

# Counts to $1, a tenth of a second a step.
COUNTER = """#!/bin/bash
count=$(cat "$FERRY_CHECKPOINT_DIR/count" 2>/dev/null || echo 0)
trap 'warned=1' USR1
while ((count < $1)); do
  echo $((++count))
  sleep 0.1
  [[ -z $warned ]] || { echo $count >"$FERRY_CHECKPOINT_DIR/count"; exit 85; }
done
"""
STRETCH = ["--time", "4s", "--checkpoint-warning", "2s"]


def numbers(count):
    return "".join(f"{number}\n" for number in range(1, count + 1))


def test_each_task_is_warned_and_goes_on_from_its_own_folder(ferry):
    ferry.run(ferry.write("count.sh", COUNTER), "--each", "to=45,50", "--checkpoint", "signal", *STRETCH)
    assert ferry.logs() == numbers(45) + numbers(50)
    assert min(ferry.column("attempts")) >= 3
    assert not list(ferry.home.rglob("count"))


def test_a_waiting_run_shows_every_stretch_once(ferry):
    ferry.write("count.sh", COUNTER)
    assert ferry("run", "count.sh", 30, "--checkpoint", "signal", *STRETCH).out == numbers(30)


@pytest.mark.parametrize("body", ["exit 85", 'echo same >"$FERRY_CHECKPOINT_DIR/state"; exit 85'])
def test_a_task_that_saves_nothing_new_stops(ferry, body):
    result = ferry("run", ferry.write("stuck.sh", body), "--checkpoint", "signal", code=1)
    assert "no progress" in result.err
    [task] = ferry.tasks()
    assert task["reason"] == "stalled" and task["attempts"] <= 3


def test_a_task_that_ignores_the_warning_times_out_and_is_told_why(ferry):
    result = ferry("run", "--checkpoint", "signal", "--time", "2s", "--", "sleep", 60, code=1)
    assert "FERRY_CHECKPOINT_DIR" in result.err
    assert ferry.column("reason") == ["timeout"]


def test_a_half_written_checkpoint_gives_way_to_the_last_good_one(ferry):
    ferry.write("torn.sh", """
        state=$FERRY_CHECKPOINT_DIR/state
        [[ -e $state ]] || { echo good >"$state"; exit 85; }
        [[ $(<"$state") == good ]] || exit 1
        [[ -e tore ]] || { touch tore; echo -n go >"$state"; sleep 60; }
        echo "from $(<"$state")"
    """)
    ferry.run("torn.sh", "--checkpoint", "signal", "--time", "2s")
    assert ferry.logs().endswith("from good\n")


def test_resume_goes_on_from_the_checkpoint(ferry):
    ferry.write("twice.sh", """
        [[ -e $FERRY_CHECKPOINT_DIR/saved ]] || { echo first; touch "$FERRY_CHECKPOINT_DIR/saved"; exit 85; }
        [[ -e mended ]] && echo second
    """)
    ferry.run("twice.sh", "--checkpoint", "signal", code=1)
    ferry.write("mended", "")
    ferry("resume", "last")
    assert ferry.logs() == "first\nsecond\n"


LOOP = """
    state <- ferry::ferry_restore(0)
    while (state < 40) {
      state <- state + 1
      cat(state, "\\n", sep = "")
      Sys.sleep(0.1)
      ferry::ferry_checkpoint(state)
    }
"""


def test_a_shell_script_that_hides_the_status_of_r_does_not_end_the_task(ferry):
    ferry.write("loop.R", LOOP)
    ferry.run(ferry.write("job.sh", "Rscript loop.R | cat"), "--checkpoint", "signal", *STRETCH)
    assert ferry.logs() == numbers(40) and ferry.column("attempts")[0] > 1


def test_the_package_that_is_lent_is_not_called_missing(ferry):
    said = ferry("run", ferry.write("short.R", "cat(ferry::ferry_restore(7))"), "--checkpoint", "signal")
    assert said.out == "7" and "lacks" not in said.err and "warning" not in said.err


def test_a_failure_of_its_own_costs_a_task_no_checkpoint(ferry):
    ferry.write("faulty.sh", """
        [[ -e $FERRY_CHECKPOINT_DIR/saved ]] || { echo from the start; touch "$FERRY_CHECKPOINT_DIR/saved"; }
        exit 1
    """)
    ferry.run("faulty.sh", "--checkpoint", "signal", "--retries", 2, code=1)
    assert (ferry.logs(), ferry.column("attempts")) == ("from the start\n", [3])


def test_a_signal_to_the_worker_is_a_warning_too(ferry):
    ferry.write("early.sh", """
        [[ ! -e $FERRY_CHECKPOINT_DIR/saved ]] || exit 0
        kill -USR1 $PPID
        until [[ -e $FERRY_CHECKPOINT_DUE ]]; do sleep 0.05; done
        touch "$FERRY_CHECKPOINT_DIR/saved"
        exit 85
    """)
    ferry.run("early.sh", "--checkpoint", "signal")
    assert ferry.column("attempts") == [2]


def test_an_old_dmtcp_is_refused_before_the_queue(ferry):
    old = ferry.work / ferry.write("old/dmtcp_launch", "#!/bin/sh\necho 'dmtcp_launch (DMTCP) 2.6.0'\n")
    old.chmod(0o755)
    ferry.env["PATH"] = f"{old.parent}:{ferry.env['PATH']}"
    assert "needs DMTCP 4" in ferry("run", "--checkpoint", "dmtcp", "--", "true", code=2).err
    ferry.assert_no_run()


def test_85_is_a_plain_failure_without_the_option(ferry):
    ferry.run("--", "sh", "-c", "exit 85", code=1)
    assert (ferry.column("reason"), ferry.column("attempts")) == (["exit"], [1])


@pytest.mark.parametrize("options, words", [
    (["--checkpoint", "dmtcp"], "dmtcp_launch is not on PATH"),
    (["--checkpoint", "blcr"], "signal"),
    (["--checkpoint-every", "1m"], "need a method"),
    (["--checkpoint", "signal", "--time", "1m", "--checkpoint-warning", "50s"], "over half"),
])
def test_what_cannot_work_is_refused(ferry, options, words):
    assert words in ferry("run", *options, "--", "true", code=2).err
    ferry.assert_no_run()


def test_dmtcp_carries_a_shell_pipeline_with_its_output_and_files_whole(ferry):
    dmtcp.put_on_path(ferry)
    ferry.write("plain.sh",
                "for i in $(seq 60); do echo $i; echo $i >&3; sleep 0.1; done 3>made.txt | cat; exit 7")
    ferry.run("plain.sh", "--checkpoint", "dmtcp", "--checkpoint-every", "2s", code=1)
    [task] = ferry.tasks()
    assert task["attempts"] >= 3 and task["exit_code"] == 7
    assert ferry.logs() == numbers(60)
    assert (ferry.work / "made.txt").read_text() == numbers(60)


def test_dmtcp_does_not_repeat_what_was_printed_after_the_last_checkpoint(ferry):
    dmtcp.put_on_path(ferry)
    ferry.write("plain.sh", """\n#SBATCH --output=own.txt --error=errors.txt
        for i in $(seq 60); do
          echo $i
          sleep 0.1
          ((i != 50)) || [[ -e crashed ]] || { : >crashed; exit 1; } # no fork, so no checkpoint between
        done
    """)
    watched = ferry("run", "plain.sh", "--checkpoint", "dmtcp", "--checkpoint-every", "3s", "--retries", 1)
    assert (ferry.work / "crashed").exists()
    assert watched.out == ferry.logs() == (ferry.work / "own.txt").read_text() == numbers(60)


@pytest.mark.parametrize("refusals, reason", [(3, None), (8, "stalled")])
def test_a_restart_that_dmtcp_refuses_is_made_again(ferry, refusals, reason):
    # The real refusal is a race, lost about once in 200 restarts under load.
    dmtcp.intercept(ferry, "dmtcp_restart", f"""
        echo >>{ferry.work}/restarts
        (($(wc -l <{ferry.work}/restarts) <= {refusals})) || exec dmtcp_restart "$@"
        echo 'Error] Reason: Current computation not in RUNNING state.' >>"$JALIB_STDERR_PATH"
        exit 99
    """)
    ferry.write("plain.sh", "for i in $(seq 30); do echo $i; sleep 0.1; done")
    options = ["--checkpoint", "dmtcp", "--checkpoint-every", "2s"]
    result = ferry("run", "plain.sh", *options, code=1 if reason else 0)
    assert ferry.column("reason") == [reason]
    assert "DMTCP lost" in result.err if reason else result.out == numbers(30)


def test_a_program_does_not_go_on_after_dmtcp_refused_one_of_its_processes(ferry):
    dmtcp.intercept(ferry, "dmtcp_command", f"""
        log=$(echo "$TMPDIR"/dmtcp.*/log)
        [[ $* != *--checkpoint ]] || ! grep -q 'not in RUNNING' "$log" || touch {ferry.work}/saved-in-vain
        answer=$(dmtcp_command "$@") || exit
        if [[ $answer == *RUNNING=yes* && ! -e {ferry.work}/refused && -e $TMPDIR/../good-1/complete ]]; then
            touch {ferry.work}/refused
            echo 'Error] Reason: Current computation not in RUNNING state.' >>"$log"
        fi
        echo "$answer"
    """)
    ferry.write("plain.sh", "for i in $(seq 100); do echo $i; sleep 0.1; done")
    assert ferry("run", "plain.sh", "--checkpoint", "dmtcp", "--checkpoint-every", "4s").out == numbers(100)
    assert (ferry.work / "refused").exists() and not (ferry.work / "saved-in-vain").exists()


def test_dmtcp_restores_a_growing_heap_again_and_again(ferry):
    dmtcp.put_on_path(ferry)
    ferry.write("grow.R", "cat(length(lapply(1:300, function(i) { Sys.sleep(0.03); as.list(1:2000) })))")
    ferry.run("grow.R", "--checkpoint", "dmtcp", "--checkpoint-every", "1s")
    assert ferry.logs() == "300" and ferry.column("attempts")[0] > 6
