"""A job script that is sent from a laptop."""

SCRIPT = """#!/bin/bash
#PBS -N fit -t 3-4 -l nodes=1:ppn=2
#PBS -o logs/fit.out -e logs/fit.err
#PBS -W group_list=lab
cd "$PBS_O_WORKDIR"
echo "$PBS_ARRAYID $PBS_NP $(<input)"
echo "account $SLURM_JOB_ACCOUNT" >&2
"""


def test_its_directives_are_read_for_the_cluster_and_its_output_files_come_home(laptop):
    laptop.add(scheduler=None, account="def-alice")
    laptop.write("input", "sent\n")
    assert "group_list=lab" in laptop("run", laptop.write("job.pbs", SCRIPT.replace("\n", "\r\n"))).err
    assert laptop.status()["name"] == "fit"
    for index in 3, 4:
        assert laptop.read(f"logs/fit.out-{index}") == f"{index} 2 sent\n"
        assert laptop.read(f"logs/fit.err-{index}") == "account def-alice\n"


def test_resume_reads_the_directives_as_edited_on_the_laptop(ferry):
    body = "echo $SLURM_CPUS_PER_TASK; ((SLURM_CPUS_PER_TASK == 2))\n"
    ferry.run(ferry.write("job.sh", f"#SBATCH -c 1 -o out\n{body}"), code=1)
    assert ferry.read("out") == "1\n"
    ferry.write("job.sh", f"#SBATCH -c 2 -o out\n{body}")
    ferry("resume", "last")
    assert ferry.read("out") == "2\n"
