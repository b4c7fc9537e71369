"""Programs for `check` that run in this process, so that trying hundreds of requests is quick."""

import json
from contextlib import contextmanager

from trees_service.checking.programs import Program, Run


class StandIn(Program):
    """`reply` is a function from a request to what the program prints, or to a whole `Run`."""

    def __init__(self, reply, seconds=10):
        super().__init__([], seconds)
        self._reply = reply

    @contextmanager
    def runs(self, requests):
        yield map(self.run, requests)

    def run(self, request):
        reply = self._reply(json.loads(request))
        if isinstance(reply, Run):
            return reply
        return Run(2 * ("error" in reply), json.dumps(reply).encode())
