"""Stand-ins for PBS Pro, Torque and LSF that run jobs on this machine. See README.md."""
import json
import subprocess
from collections import namedtuple
from pathlib import Path

from ..processes import MARK

HERE = Path(__file__).parent
PYTHON = "/usr/bin/python3"

Job = namedtuple("Job", "id parent name state queue cores memory memory_limit seconds gpus argv runs")
Mail = namedtuple("Mail", "to subject body")


class StandIn:
    """`kind` is "pbs", "torque" or "lsf". The options are the fields of server.site.Site."""

    def __init__(self, kind, root, bin, env, **options):
        self.kind = kind
        self.root = Path(root)
        self.root.mkdir(parents=True, exist_ok=True)
        folders = dict.fromkeys([str(bin), "/usr/local/bin", "/usr/bin", "/bin"])
        login = {name: env[name] for name in ("HOME", "USER", MARK) if name in env}
        # The daemon carries no mark, since it belongs to the site and outlives the sandbox's processes.
        self._daemon = subprocess.Popen([PYTHON, "-ESm", "server"], cwd=HERE, env={"LANG": "C.UTF-8"},
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
                                        start_new_session=True)
        site = self._ask(kind=kind, root=str(self.root), bin=str(bin), **options,
                         login={**login, "PATH": ":".join(folders)})
        self.variables = site["variables"]
        self.host = site["host"]
        text = (HERE / "command.py").read_text().replace('"@ROOT@"', ascii(str(self.root)))
        for name in site["commands"]:
            path = Path(bin) / name
            path.write_text(f"#!{PYTHON} -IS\n" + text.replace("@NAME@", name))
            path.chmod(0o755)

    def _ask(self, **request):
        print(json.dumps(request), file=self._daemon.stdin, flush=True)
        reply = json.loads(self._daemon.stdout.readline() or '{"error": "the daemon has died"}')
        if "error" in reply:
            raise (NotImplementedError if reply.get("unmodelled") else AssertionError)(reply["error"])
        return reply["value"]

    def jobs(self, live=False):
        """The user's jobs, an array as its elements. Unless `live`, the ended ones too."""
        return [Job(**fields) for fields in self._ask(control="jobs", live=live)]

    def mails(self):
        return [Mail(*fields) for fields in self._ask(control="mails")]

    def end(self, job, how):
        """Begins to end a running job (a Job, or an id) for "time", "memory" or the loss of its "node"."""
        self._ask(control="end", job=getattr(job, "id", job), how=how)

    def hold_in_error(self, count=1):
        """The next jobs that would start are held instead, as after too many failed starts."""
        self._ask(control="hold_in_error", count=count)

    def add_spoiler(self):
        """Adds two held jobs that spoil listings, and returns their ids: another user's, then the user's."""
        return self._ask(control="add_spoiler")

    def close(self):
        """Kills the jobs and the daemon. Fails if the stand-in itself went wrong."""
        if self._daemon.stdin.closed:
            return
        self._daemon.stdin.close()
        self._daemon.wait(30)
        self._daemon.stdout.close()
        faults = self.root / "faults"
        assert not faults.exists(), faults.read_text()
