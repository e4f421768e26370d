"""Enough of the Hub's HTTP API, on loopback, for the real client to push and to download."""

import base64
import hashlib
import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

REPO = r"(?P<repo>[\w.-]+/[\w.-]+)"
API = rf"/api/(?:model|dataset)s/{REPO}"


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def answer(self, content, status=200, **headers):
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in (headers | {"Content_Length": len(body)}).items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def do_POST(self):
        body, path = self.rfile.read(int(self.headers["Content-Length"])), urlsplit(self.path).path
        if path == "/api/repos/create":
            request = json.loads(body)
            name = f"{request['organization']}/{request['name']}"
            private = request.get("visibility") == "private"
            self.server.repos.setdefault(name, {"private": private, "files": {}})
            return self.answer({"url": f"{self.server.address}/{name}"})
        if re.match(f"{API}/preupload/", path):
            mode = {"uploadMode": "regular", "shouldIgnore": False}
            return self.answer({"files": [file | mode for file in json.loads(body)["files"]]})
        if found := re.match(f"{API}/commit/", path):
            files = self.server.repos[found["repo"]]["files"]
            for change in map(json.loads, body.splitlines()):
                if change["key"] == "file":
                    files[change["value"]["path"]] = base64.b64decode(change["value"]["content"])
                elif change["key"] == "deletedFile":
                    del files[change["value"]["path"]]
            address = f"{self.server.address}/{found['repo']}/commit/{digest(files)}"
            return self.answer({"commitUrl": address, "commitOid": digest(files)})
        return self.answer({})  # The card's metadata is valid.

    def do_GET(self):
        path = unquote(urlsplit(self.path).path)
        found = re.match(f"{API}(?P<rest>.*)", path) or re.match(f"/{REPO}(?P<rest>.*)", path)
        if not found or not (repo := self.server.repos.get(found["repo"])):
            return self.answer({}, 404, X_Error_Code="RepoNotFound")
        files, (_, action, _, name) = repo["files"], [*found["rest"].split("/", 3), "", "", ""][:4]
        if action in ("", "revision"):
            about = {"id": found["repo"], "private": repo["private"], "sha": digest(files)}
            return self.answer(about | {"siblings": [{"rfilename": name} for name in files]})
        if action == "tree" and not name:
            entries = [(name, len(content), digest(content)) for name, content in files.items()]
            return self.answer(
                [{"type": "file", "path": p, "size": s, "oid": o} for p, s, o in entries]
            )
        if action == "resolve" and name in files:
            return self.answer(files[name], X_Repo_Commit=digest(files), ETag=digest(files[name]))
        return self.answer({}, 404, X_Error_Code="EntryNotFound", X_Repo_Commit=digest(files))

    do_HEAD = do_GET


def digest(value):
    return hashlib.sha1(repr(value).encode()).hexdigest()


@contextmanager
def running_hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.repos, server.address = {}, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
