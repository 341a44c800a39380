#!/usr/bin/python3
"""A stand-in for RStudio Server's rserver. POST `USER PASSWORD` signs in, and answers with what R prints."""
import http.server
import os
import subprocess
import sys

OPTIONS = dict(word[2:].split("=", 1) for word in sys.argv[1:])


class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        user, password = self.rfile.read(int(self.headers["Content-Length"])).decode().split(" ")
        # Like the real one, it lets anybody in unless it is told otherwise.
        is_open = OPTIONS.get("auth-none") != "0"
        helper = [OPTIONS["auth-pam-helper-path"], user]
        may_enter = is_open or subprocess.run(helper, input=password.encode()).returncode == 0
        self.send_response(200 if may_enter else 403)
        self.end_headers()
        if may_enter:
            bare = {"PATH": os.defpath}
            self.wfile.write(subprocess.check_output([OPTIONS["rsession-path"]], env=bare, cwd="/"))


http.server.HTTPServer((OPTIONS["www-address"], int(OPTIONS["www-port"])), Handler).serve_forever()
