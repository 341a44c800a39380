"""An R loop that needs three jobs ends as it would have in one. DMTCP is tested only where it is on PATH."""
import pytest

from harness import dmtcp

pytestmark = pytest.mark.but("local")

UNCHANGED = """
set.seed(1)
total <- 0
for (i in 1:100) {
  total <- total + runif(1)
  cat(i, total, "\\n")
  Sys.sleep(as.numeric(commandArgs(TRUE)))
}
writeLines(format(total, digits = 17), "total.txt")
"""
SAVING = """
set.seed(1)
state <- ferry::ferry_restore(list(i = 0, total = 0))
while (state$i < 100) {
  state <- list(i = state$i + 1, total = state$total + runif(1))
  cat(state$i, state$total, "\\n")
  Sys.sleep(as.numeric(commandArgs(TRUE)))
  ferry::ferry_checkpoint(state)
}
writeLines(format(state$total, digits = 17), "total.txt")
"""


@pytest.mark.parametrize("method, script", [("signal", SAVING), ("dmtcp", UNCHANGED)],
                         ids=["signal", "dmtcp"])
def test_a_loop_goes_on_through_three_time_limits(ferry, site, method, script):
    if method == "dmtcp":
        dmtcp.put_on_path(ferry)
    unbroken = ferry.shell("Rscript", ferry.write("unbroken.R", UNCHANGED), 0).out
    total = (ferry.work / "total.txt").read_text()
    (ferry.work / "total.txt").unlink()
    site.configure(mem="600M", time=None, max_job_time="20s", min_job_time="1s")
    run = ferry.run(ferry.write("loop.R", script), 0.25, "--checkpoint", method, "--checkpoint-warning", "8s")
    assert ferry.logs() == unbroken
    assert (ferry.work / "total.txt").read_text() == total
    assert ferry.json("report", run["id"])["wait_seconds"]["count"] >= 3
    ferry.await_idle()
