"""Servers that listen on loopback only: nginx, SeaweedFS, and one that misbehaves on request."""

import contextlib
import copy
import json
import os
import re
import socket
import struct
import subprocess
import threading
import time
import urllib.parse
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

PROGRAMS = Path(__file__).resolve().parents[2] / ".deps/servers"
HOST = "127.0.0.1"


def forget_surroundings():
    """Without the user's proxies, keys and certificates, and with no way to S3 itself."""
    for name in list(os.environ):
        if re.search(r"(?i)_proxy$|^(AWS|WEED|SSL_CERT|CURL_CA|TUFF_URL)_", name):
            del os.environ[name]
    os.environ["AWS_ENDPOINT_URL"] = "unset"  # which is refused


def free_ports(count):
    with contextlib.ExitStack() as stack:
        held = [stack.enter_context(socket.create_server((HOST, 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in held]


@contextlib.contextmanager
def running(command, folder, is_ready):
    with open(folder / "log", "w") as log:
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + 120
        while True:
            with contextlib.suppress(OSError):
                is_ready()
                break
            assert process.poll() is None and time.monotonic() < deadline, Path(
                log.name
            ).read_text()
            time.sleep(0.05)
        yield
    finally:
        process.kill()
        process.wait()


@contextlib.contextmanager
def nginx(folder, root, delay_ms=0, tls=False):
    """Gives the URL of root. With tls, the certificate is folder/cert.pem."""
    (port,) = free_ports(1)
    keys = ""
    if tls:
        request = f"req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={HOST}"
        request += f" -addext subjectAltName=IP:{HOST} -keyout key.pem -out cert.pem"
        command = [PROGRAMS / "bin/openssl", *request.split()]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        keys = "ssl_certificate cert.pem; ssl_certificate_key key.pem;"
    # nginx can delay only a refusal, so each request is first refused.
    delay = f"""location / {{ auth_basic x; auth_basic_user_file /dev/null;
        auth_delay {delay_ms}ms; error_page 401 = @files; }} location @files {{ }}"""
    kinds = ("client_body", "proxy", "fastcgi", "scgi", "uwsgi")
    (folder / "nginx.conf").write_text(f"""
        user root; # which only root heeds, who may have no group `nobody`
        daemon off; master_process off; pid nginx.pid; events {{ worker_connections 1000; }}
        http {{
            access_log off; sendfile on; {" ".join(f"{kind}_temp_path temp;" for kind in kinds)}
            server {{
                listen {HOST}:{port} {"ssl" if tls else ""}; {keys} root "{root}";
                location ~ ^/moved/(.*) {{ return 302 /$1; }}
                location ~ ^/downgraded/(.*) {{ return 302 http://{HOST}:{port}/$1; }}
                {delay if delay_ms else ""}
            }}
        }}""")
    command = [PROGRAMS / "sbin/nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
    with running(command, folder, lambda: socket.create_connection((HOST, port)).close()):
        yield f"{'https' if tls else 'http'}://{HOST}:{port}"


@contextlib.contextmanager
def seaweedfs(folder, key, secret):
    """Gives the endpoint, and a call that stores bytes. Anyone may read the bucket `public`."""
    owner = {"accessKey": key, "secretKey": secret}
    identities = [
        {"name": "owner", "credentials": [owner], "actions": ["Admin", "Read"]},
        {"name": "anonymous", "actions": ["Read:public"]},
    ]
    (folder / "s3.json").write_text(json.dumps({"identities": identities}))
    parts = ("master", "filer", "s3")
    names = [f"{part}.port{kind}" for part in parts for kind in ("", ".grpc")]
    ports = dict(zip(names, free_ports(len(names))))
    # The filer keeps the files itself, since a new master waits ten seconds for volume servers.
    flags = f"""server -dir=. -ip={HOST} -ip.bind={HOST} -master.telemetry=false -master.peers=none
        -volume=false -filer -filer.maxMB=64 -filer.saveToFilerLimit={64 << 20} -s3
        -filer.localSocket=filer.sock -s3.localSocket=s3.sock -s3.port.iceberg=0
        -s3.config=s3.json"""
    command = [PROGRAMS / "bin/weed", "-logtostderr", *flags.split()]
    command += [f"-{name}={port}" for name, port in ports.items()]

    def store(name, data):
        url = f"http://{HOST}:{ports['filer.port']}/buckets/{urllib.parse.quote(name)}"
        kind = {"Content-Type": "application/octet-stream"}
        urllib.request.urlopen(urllib.request.Request(url, data, kind, method="PUT")).close()

    def is_ready():
        store("public/ready", b"yes")
        urllib.request.urlopen(f"{endpoint}/public/ready").close()

    endpoint = f"http://{HOST}:{ports['s3.port']}"
    try:
        with running(command, folder, is_ready):
            yield endpoint, store
    finally:
        for part in parts:  # no flag moves these
            Path(f"/tmp/seaweedfs-{part}-grpc-{ports[f'{part}.port.grpc']}.sock").unlink(True)


class Exchange(BaseHTTPRequestHandler):
    """A request, and the right answer to it in `status`, `fields` and `body`."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.name = urllib.parse.unquote(urllib.parse.urlsplit(self.path).path)
        self.status, self.fields, self.body = 404, {}, b"no such file"
        self.length = None  # as claimed, if it is not the body's
        with contextlib.suppress(FileNotFoundError, IsADirectoryError, NotADirectoryError):
            self.find_range(self.server.root / self.name.lstrip("/"))
        self.server.log.append(copy.copy(self))  # the connection's next request changes self
        self.server.fault(self)
        if self.status:
            self.send_response(self.status)
            for name, value in self.fields.items():
                self.send_header(name, value)
            self.send_header("Content-Length", self.length or len(self.body))
            self.end_headers()
            self.wfile.write(self.body)
        self.close_connection |= bool(self.length) or not self.status

    def find_range(self, path):
        with open(path, "rb") as file:
            facts = os.fstat(file.fileno())
            first, last = self.headers["Range"].removeprefix("bytes=").split("-")
            start = int(first) if first else max(0, facts.st_size - int(last))
            self.body = os.pread(
                file.fileno(), int(last) + 1 - start if first else int(last), start
            )
        self.status = 206 if self.body else 416
        self.fields["ETag"] = f'"{facts.st_mtime_ns}-{facts.st_size}"'
        self.fields["Content-Range"] = f"bytes {start}-{start + len(self.body) - 1}/{facts.st_size}"

    def answer(self, status, body=b"", **fields):
        self.status, self.body = status, body
        self.fields = {name.replace("_", "-"): value for name, value in fields.items()}

    def reset(self):
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        os.close(self.connection.detach())
        self.status = None

    def cut(self):
        self.length, self.body = len(self.body), self.body[: len(self.body) // 2]

    def stall(self):
        self.rfile.read(1)  # until the client hangs up
        self.status = None

    def log_message(self, *_):
        pass


class Faulty(ThreadingHTTPServer):
    """Serves ranges of the files in root, and lets `fault` change each exchange first."""

    request_queue_size = 512

    def __init__(self, root):
        super().__init__((HOST, 0), Exchange)
        self.root, self.log, self.fault = Path(root), [], lambda exchange: None
        self.url = f"http://{HOST}:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def server_bind(self):
        self.socket.bind(self.server_address)  # the usual one looks the host's name up
        self.server_port = self.socket.getsockname()[1]

    def server_close(self):
        self.shutdown()
        super().server_close()

    def handle_error(self, *_):
        """Clients hang up on bad answers."""

    def await_together(self, count, matches):
        """Holds those requests back until `count` of them wait; the event tells if they did."""
        met = threading.Event()
        barrier = threading.Barrier(count, action=met.set, timeout=20)

        def hold(exchange):
            if matches(exchange) and not met.is_set():
                with contextlib.suppress(threading.BrokenBarrierError):
                    barrier.wait()
                barrier.abort()

        self.fault = hold
        return met
