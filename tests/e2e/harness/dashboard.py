"""`ferry web` in a sandbox, and its HTTP."""
import http.client
import json
import re
import signal
from dataclasses import dataclass

# Below /api/, where there is a run 1.
EVERY_LOOK = ["site", "runs", "runs?on=local", "runs/1", "runs/1/map", "runs/1/workers", "runs/1/report",
              "runs/1/failures", "runs/1/tasks/1", "capacity?on=local", "queue?on=local", "share?on=local",
              "graph?on=local", "graph?run=1", "graph?on=local&jobs=1", "usage", "usage.csv"]


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def json(self):
        return json.loads(self.body)


class Dashboard:
    def __init__(self, ferry, *options):
        self.ferry = ferry
        self.server = ferry.background("web", "--port", 0, *options)
        found = ferry.until(lambda: re.match(r"(http://127\.0\.0\.1:(\d+))/\?token=(\w+)\n",
                                             self.server.text()),
                            "the dashboard's address")
        self.url, self.origin, self.port, self.token = found[0].strip(), found[1], int(found[2]), found[3]
        self.cookie = f"ferry-{self.port}={self.token}"

    def request(self, path, method="GET", body=None, **headers):
        """With the cookie, unless Cookie=None. In a header's name, _ stands for -."""
        sent = {name.replace("_", "-"): value for name, value in {"Cookie": self.cookie, **headers}.items()
                if value is not None}
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=self.ferry.patience)
        try:
            connection.request(method, path, body, sent)
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())
        finally:
            connection.close()

    def settled(self, path):
        """Asks again while the answer is pending, as a page does."""
        return self.ferry.until(lambda: (answer := self.request(path)).status != 202 and answer, path)

    def get(self, path, status=200):
        answer = self.settled("/api/" + path)
        assert answer.status == status, answer.body
        return answer.json()

    def await_value(self, path, condition):
        return self.ferry.until(lambda: condition(value := self.get(path)) and [value],
                                f"a change in {path}")[0]

    def post(self, path, status=200, **wishes):
        answer = self.request("/api/" + path, "POST", json.dumps(wishes), Origin=self.origin)
        assert answer.status == status, answer.body
        return answer.json()

    def stop(self):
        self.server.process.send_signal(signal.SIGTERM)
        return self.server.finish()
