"""Walk-through 4, and what its page cannot show: the cap, the stagger, the GPU and the mail."""
import re
import time

from harness.walk_through import Page

ADDRESS = "me@example.org"
CAP, STAGGER = 3, 3

# Each task notes when it begins to copy its scan, and cannot go on while the file server is busy.
SLOW_COPY = """
if [[ $1 == scans/* && -e $HOME/busy ]]; then
  date +%s.%N >>"$HOME/copies"
  while [[ -e $HOME/busy ]]; do sleep 0.1; done
fi
"""


def test_the_imaging_pipeline(slurm_site):
    ferry, slurm = slurm_site.ferry, slurm_site.testbed
    slurm_site.configure(mem=None, time=None)
    slurm_site.wrap("cp", SLOW_COPY)
    busy, copies = ferry.home / "busy", ferry.home / "copies"
    folder = ferry.copy_example("imaging")
    old_mails = len(slurm.mails_to(ADDRESS))

    def starts():
        return sorted(map(float, copies.read_text().split())) if copies.exists() else []

    def mails():
        return [re.search(r"Name=(\w+).* Began", mail)[1] for mail in slurm.mails_to(ADDRESS)[old_mails:]]

    with Page("4-imaging-pipeline.md", ferry, folder, varying=[r"\d\d:\d\d:\d\d", r"GPU \d"]) as page:
        page.run(before="ferry run preprocess.pbs -j")
        ferry.until(lambda: not slurm.live_jobs(), "the trial's jobs to end")
        busy.touch()
        submitted = time.time()
        page.run(before="ferry status")
        ferry.until(lambda: len(starts()) >= CAP, "the first tasks to start")
        page.run(before="ferry wait")

        # Only lower bounds, which a slow machine cannot break.
        assert all(start >= submitted + place * STAGGER for place, start in enumerate(starts()))
        running = [job for job in slurm.live_jobs() if job.state == "RUNNING"]
        assert len(running) == len(starts()) == CAP
        busy.unlink()
        page.run()

    ferry.await_idle()
    assert len(list(folder.glob("logs/preprocess.o2-*"))) == 8
    on_gpus = {job.name.partition(".")[0] for job in slurm.all_jobs() if job.queue == "gpubase_b1"}
    assert on_gpus == {"segment"}
    ferry.until(lambda: len(mails()) >= 3, "the mail")
    assert sorted(mails()) == ["compare_run_4_done", "preprocess_run_1_done", "preprocess_run_2_done"]
