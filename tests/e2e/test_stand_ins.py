"""The stand-ins for PBS Pro, Torque and LSF, checked against what the real schedulers did."""
import re
from xml.etree import ElementTree

import pytest

from harness.client import PROJECT, Ferry
from harness.stand_ins import StandIn
from harness.terminal import Terminal
from harness.waiting import throughout, until

SAMPLES = PROJECT.parent / "shared/samples"
KINDS = ["pbs", "torque", "lsf"]
SHORT = {"name": "short", "seconds": 600, "cores": 4, "memory": 2000 << 20}

# Where IBM's LSF 10.1 differs from volclava: the start of IBM's refusal, or None if it accepts.
IBM = {'-M 1G': None, 'rusage[mem=1G]': None, '-gpu num=1': None, '-env none': None, '-cwd /tmp': None,
       'a[0-3]': "Bad job name", 'a[1-2000]': "Job array index too large", '-M 1.5': "1.5: MEMLIMIT"}


@pytest.fixture
def box(tmp_path):
    """A sandbox whose `start` gives it a scheduler."""
    sandbox, sites = Ferry(tmp_path), []

    def start(kind, **options):
        sites.append(StandIn(kind, tmp_path / "site", sandbox.bin, sandbox.env, **options))
        sandbox.env.update(sites[0].variables)
        return sites[0]

    sandbox.start = start
    sandbox.write("ok.sh", "#!/bin/sh\n", executable=True)
    yield sandbox
    for site in sites:
        site.close()
    until(lambda: not sandbox.processes(), "the jobs to die with their scheduler")


def submit(box, site, body, *options):
    command = "bsub" if site.kind == "lsf" else "qsub"
    printed = box.shell(command, *options, stdin=f"#!/bin/sh\n{body}\n".encode()).out.strip()
    return printed.split("<")[1].split(">")[0] if site.kind == "lsf" else printed


def await_states(site, *states):
    until(lambda: [job.state for job in site.jobs()] == list(states), f"jobs to be {states}")


def in_full(box, site, job):
    command = {"pbs": ["qstat", "-xft"], "torque": ["qstat", "-ft"], "lsf": ["bjobs", "-l"]}[site.kind]
    return re.sub("\n\t|\n {21}", "", box.shell(*command, job).out)


def transcript(name):
    """Yields each command with its output, its errors up to any usage text, and its exit status."""
    path = SAMPLES / name / "transcript-rejections.txt"
    if not path.exists():
        pytest.skip(f"the recorded output is not in {SAMPLES}")
    for command, text, code in re.findall(r"(?ms)^alice\$ (.*?)\n(.*?)^\[exit (\d+)\]", path.read_text()):
        err = "".join(re.findall(r"(?m)^\[stderr\] (.*\n)", text))
        yield command, re.sub(r"(?m)^\[stderr\].*\n", "", text), re.split("(?i)usage:", err)[0], int(code)


def test_pbs_replays_openpbs(box):
    site = box.start("pbs", more_queues=[SHORT])
    number = None

    def neutral(text, host):
        text = re.sub(r"(?m)^    (Resource_List.walltime = 03:00:00|\w+_Path = .*)\n", "", text)
        return re.sub(r"\d+(?=(\[\])?\.HOST)", "N", text.replace(host, "HOST"))

    for command, out, err, code in transcript("pbs/openpbs"):
        if "-F json" in command and "-u" not in command or "bob" in command:
            continue
        command = re.sub(r"'\d+(\[\])?\.pbs01'", lambda match: f"'{number}{match[1] or ''}'", command)
        result = box.shell("sh", "-c", command.replace("array_ind'", "array_ind' | grep -v '^\t'"), code=code)
        assert neutral(result.err.split("usage:")[0], site.host) == neutral(err, "pbs01"), command
        assert neutral(result.out, site.host) == neutral(out, "pbs01"), command
        number = re.match(r"\d*", result.out)[0] or number


def test_lsf_replays_volclava_except_where_ibm_differs(box):
    box.start("lsf", more_queues=[SHORT])
    for command, out, err, code in transcript("lsf/volclava-not-ibm"):
        if re.match("bjobs -(w|o|json)", command) or "-wa" in command:
            continue
        differences = [words for option, words in IBM.items() if option in command]
        result = box.shell("sh", "-c", command, code=(255 if differences[0] else 0) if differences else code)
        if differences:
            assert result.err.startswith(differences[0] or ""), command
        else:
            assert (re.sub(r"<\d+>", "", result.out), result.err) == (re.sub(r"<\d+>", "", out), err), command


@pytest.mark.parametrize("options, words, code", [
    ("-q nosuch", "Unknown queue MSG=requested queue not found", 172),
    ("-l walltime=4:00:00", "cannot satisfy queue max walltime requirement", 190),
    ("-l mem=1.5gb", "Illegal attribute or resource value for Resource_List.mem", 168),
    ("-l ngpus=1", "Unknown resource type  Resource_List.ngpus", 189),
    ("-l nodes=2:ppn=2", "cannot locate feasible nodes", 190),
    ("-W depend=afterany:9999", "Invalid Job Dependency", 208),
    ("-W block=true", "Undefined attribute", 154),
    ("-P project", "is not a manager", 177),
    ("-J 1-2", "[The -J option can only be used in conjunction with -P]", 2),
    ("-x -I", "'-x' invalid on non-interactive job", 2)])
def test_torque_refuses_as_observed(box, options, words, code):
    box.start("torque")
    assert words in box.shell("qsub", *options.split(), "ok.sh", code=code).err


@pytest.mark.parametrize("kind, options, report", [
    ("pbs", "-J 1-2 -l select=1:ncpus=2:mem=1gb:ngpus=1 -j oe",
     "$PBS_ARRAY_INDEX $NCPUS $CUDA_VISIBLE_DEVICES"),
    ("torque", "-t 1-2 -l nodes=1:ppn=2:gpus=1,mem=1gb",
     "$PBS_ARRAYID $PBS_NP $(sed s/.*gpu// $PBS_GPUFILE)"),
    ("lsf", "-J a[1-2] -n 2 -R rusage[mem=1024] -gpu num=1",
     "$LSB_JOBINDEX $LSB_DJOB_NUMPROC $CUDA_VISIBLE_DEVICES")])
def test_an_array_runs_in_its_surroundings(box, kind, options, report):
    site = box.start(kind)
    box.env["MINE"] = "passed"
    job = submit(box, site, f'echo {report} "$PWD" $MINE >>~/seen; echo printed', *options.split())
    await_states(site, "ended", "ended")
    rest = f"{box.work} passed" if kind == "lsf" else box.home
    assert sorted((box.home / "seen").read_text().splitlines()) == [f"1 2 0 {rest}", f"2 2 1 {rest}"]
    assert {(job.cores, job.memory, job.gpus) for job in site.jobs()} == {(2, 1 << 30, 1)}
    logs = [mail.body for mail in site.mails()] + [path.read_text() for path in box.work.glob("STDIN.o*")]
    assert [log.endswith("printed\n") for log in logs] == [True, True]
    assert len(re.findall("(?i)exit_status = 0|<DONE>", in_full(box, site, job))) == 2 + (kind == "pbs")


@pytest.mark.parametrize("kind, how, words", [
    ("pbs", "time", "Exit_status = -29"), ("pbs", "memory", "= -27"), ("pbs", "node", "= -20"),
    ("torque", "time", "exit_status = -11"), ("torque", "memory", "= -10"), ("torque", "node", "= -4"),
    ("lsf", "time", "exit code 140"), ("lsf", "memory", "TERM_MEMLIMIT"), ("lsf", "node", "TERM_ZOMBIE")])
def test_endings(box, kind, how, words):
    site = box.start(kind)
    job = submit(box, site, "touch ~/began; exec sleep 60", *["-r", "n"] * (kind != "lsf"))
    until((box.home / "began").exists, "the job to begin")
    site.end(job, how)
    await_states(site, "ended")
    assert words in in_full(box, site, job)


def test_a_rerunnable_job_survives_its_node(box):
    site = box.start("pbs")
    job = submit(box, site, "sleep 60")
    await_states(site, "running")
    site.end(job, "node")
    until(lambda: site.jobs()[0].runs == 2, "a second run")


@pytest.mark.parametrize("kind, hold, cancel, wait, state", [
    ("pbs", "-h", "qdel", "-Wdepend=afterany:{}", "waiting"),
    ("torque", "-h", "qdel", "-Wdepend=afterany:{}", "ended"),
    ("lsf", "-H", "bkill", "-wended({})", "ended")])
def test_only_pbs_strands_the_dependant_of_a_job_deleted_in_the_queue(box, kind, hold, cancel, wait, state):
    site = box.start(kind)
    parent = submit(box, site, ":", hold)
    submit(box, site, ":", wait.format(parent))
    box.shell(cancel, parent)
    await_states(site, "ended", state)
    throughout(0.2, lambda: site.jobs()[1].state == state, "the dependant's state")


def test_torque_is_particular_about_parents(box):
    site = box.start("torque")
    array, plain = submit(box, site, ":", "-t", "1"), submit(box, site, ":")
    for kind in ("afterany", "afteranyarray"):
        submit(box, site, ":", "-W", f"depend={kind}:{array}")
    await_states(site, "ended", "ended", "waiting", "ended")
    box.shell("qsub", "-W", f"depend=afterany:{plain}", "ok.sh", code=208)
    assert len(ElementTree.fromstring(box.shell("qstat", "-x", array).out)) == 4


@pytest.mark.parametrize("kind", KINDS)
def test_site_options_and_controls(box, kind):
    site = box.start(kind, default_queue=False, max_jobs=2)
    box.env["LSB_NTRIES"] = "1"

    def refusal(*options):
        return box.shell("bsub" if kind == "lsf" else "qsub", *options, "./ok.sh",
                         code=tuple(range(1, 256))).err

    assert "specified" in refusal()
    assert refusal("-q", "closed") != refusal("-q", "private")
    site.hold_in_error()
    submit(box, site, ":", "-q", "long")
    await_states(site, "held")
    _, own = site.add_spoiler()
    assert "Job_Name = decoy" in in_full(box, site, own) or "Status <DONE>" in in_full(box, site, own)
    assert re.search("limit|threshold", refusal("-q", "long"))
    commands = {"lsf": "lsid; bqueues -l; bqueues -w -u $USER; bhosts -w; lshosts -w; bparams -a; "
                       "bparams -l; busers -w; bjobs -p -u all; bhist -l; "
                       "bstop 101; bmod -J x 101; bresume 101"}
    box.shell("sh", "-ec", commands.get(kind, "qstat; qstat -Qf; qstat -Bf; pbsnodes -a; qselect -u $USER; "
                                              "qhold 0; qalter -N x 0; qrls 0"))
    assert site.jobs()[0].name == "x"


@pytest.mark.parametrize("kind, command, code", [
    ("pbs", "qsub -I --", 0), ("torque", "qsub -I -x", 0), ("lsf", "bsub -Is", 3)])
def test_interactive_jobs_get_a_terminal(box, kind, command, code):
    box.start(kind)
    box.write("ask.sh", '#!/bin/sh\necho asking; read word </dev/tty; echo "got $word"; exit 3\n',
              executable=True)
    box.program, *options = command.split()
    with Terminal(box, *options, box.work / "ask.sh") as terminal:
        terminal.await_match("asking")
        terminal.type("this\r")
        terminal.await_match("got this")
        assert terminal.finish() == code
