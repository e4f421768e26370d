"""Enough of the Hub's HTTP API, on loopback, for the real client to push and to download.

A repository is {"private": ..., "files": {...}}, and may have "gated" and "tags", which maps a
revision's name to its files.
"""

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
ORGS = {"org": "write", "my-org": "admin", "watched": "read"}
SCOPES = [
    {"entity": {"type": "org", "name": "org"}, "permissions": ["repo.content.read", "repo.write"]},
    {"entity": {"type": "user", "name": "user"}, "permissions": ["repo.content.read"]},
]
TOKENS = {
    "stand-in": {"accessToken": {"role": "write"}},
    "read-only": {"accessToken": {"role": "read"}},
    "scoped": {"accessToken": {"role": "fineGrained", "fineGrained": {"scoped": SCOPES}}},
    "browser": {"type": "oauth"},
    "stranger": {"accessToken": {"role": "write"}},  # of another user, who is in no organisation
}
WRITES = {"stand-in": {"user", "org", "my-org"}, "scoped": {"org"}, "browser": {"user"}}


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

    def refuse(self, status, message, **headers):
        self.answer({"error": message}, status, X_Error_Message=message, **headers)

    @property
    def token(self):
        return self.headers.get("Authorization", "").removeprefix("Bearer ")

    def may_write(self, name):
        return name.partition("/")[0].lower() in WRITES.get(self.token, ())

    def refused(self, name, write=False):
        """Answers as the Hub does if the token may not do this with the repository."""
        repo = self.server.repos.get(name)
        if self.token and self.token not in TOKENS:
            self.refuse(401, "Invalid credentials in Authorization header")
        elif not self.token and (repo is None or repo["private"] or write):
            # The client takes the Hub's bare 401 for this code, but only from an https address.
            self.refuse(401, "Invalid username or password.", X_Error_Code="RepoNotFound")
        elif repo is None or (repo["private"] and self.token == "stranger"):
            self.refuse(404, "Repository not found", X_Error_Code="RepoNotFound")
        elif write and not self.may_write(name):
            self.refuse(403, "Forbidden: you must use a write token to upload to a repository.")
        else:
            return False
        return True

    def create(self, request):
        name = f"{request['organization']}/{request['name']}"
        if self.token not in TOKENS:
            return self.refuse(401, "Invalid username or password.")
        if not self.may_write(name):
            return self.refuse(403, "You don't have the rights to create under this namespace")
        status = 409 if name in self.server.repos else 200
        private = request.get("visibility") == "private"
        self.server.repos.setdefault(name, {"private": private, "files": {}})
        return self.answer({"url": f"{self.server.address}/{name}"}, status)

    def do_POST(self):
        body, path = self.rfile.read(int(self.headers["Content-Length"])), urlsplit(self.path).path
        if path == "/api/repos/create":
            return self.create(json.loads(body))
        found = re.match(f"{API}/(?P<action>preupload|commit)/", path)
        if not found:
            return self.answer({})  # The card's metadata is valid.
        if self.refused(found["repo"], write=True):
            return None
        if found["action"] == "preupload":
            mode = {"uploadMode": "regular", "shouldIgnore": False}
            return self.answer({"files": [file | mode for file in json.loads(body)["files"]]})
        files = self.server.repos[found["repo"]]["files"]
        for change in map(json.loads, body.splitlines()):
            if change["key"] == "file":
                files[change["value"]["path"]] = base64.b64decode(change["value"]["content"])
            elif change["key"] == "deletedFile":
                del files[change["value"]["path"]]
        address = f"{self.server.address}/{found['repo']}/commit/{digest(files)}"
        return self.answer({"commitUrl": address, "commitOid": digest(files)})

    def whoami(self):
        if self.token not in TOKENS:
            return self.refuse(401, "Invalid credentials in Authorization header")
        if self.token == "stranger":
            return self.answer({"name": "stranger", "orgs": [], "auth": TOKENS[self.token]})
        orgs = [{"name": name, "roleInOrg": role} for name, role in ORGS.items()]
        return self.answer({"name": "user", "orgs": orgs, "auth": TOKENS[self.token]})

    def do_GET(self):
        path = unquote(urlsplit(self.path).path)
        if path == "/api/whoami-v2":
            return self.whoami()
        found = re.match(f"{API}(?P<rest>.*)", path) or re.match(
            f"(?:/datasets)?/{REPO}(?P<rest>.*)", path
        )
        if not found:
            return self.answer({}, 404)
        if self.refused(found["repo"], write=found["rest"] == "/auth-check/write"):
            return None
        repo = self.server.repos[found["repo"]]
        _, action, revision, name = [*found["rest"].split("/", 3), "", "", ""][:4]
        # A gated repository shows its list of files to anyone, and their content only to some.
        if repo.get("gated") and action in ("resolve", "auth-check"):
            if not self.token:
                return self.refuse(401, "Access is restricted.", X_Error_Code="GatedRepo")
            if self.token == "stranger":
                return self.refuse(403, "You are not authorized.", X_Error_Code="GatedRepo")
        if action == "auth-check":
            return self.answer({})
        versions = {"": repo["files"], "main": repo["files"], **repo.get("tags", {})}
        versions |= {digest(files): files for files in versions.values()}
        if revision not in versions:
            return self.refuse(404, f"Invalid rev id: {revision}", X_Error_Code="RevisionNotFound")
        files = versions[revision]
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
    """Of a file's content, or of a repository's files."""
    if isinstance(value, dict):
        value = repr({name: hash(content) for name, content in value.items()}).encode()
    return hashlib.sha1(value).hexdigest()


@contextmanager
def running_hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.repos, server.address = {}, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
