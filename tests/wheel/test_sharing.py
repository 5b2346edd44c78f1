"""Archives, whose libraries the wheel carries, and URLs, for which it loads the system's."""

import contextlib
import re
import shutil
import ssl
import subprocess
import sys
from pathlib import Path

import pytest

sys.path.append("/tests/remote")
from servers import HOST, Faulty

SAMPLE = "/tests/bp/data/operators_v2102_bp5.bp"
WITH_LIBCURL = {"LD_LIBRARY_PATH": "/python/lib"}
SAME_VALUES = f"""
import sys, numpy as np, tuff

for name in ("blosc", "bzip2", "zfp"):
    found, wanted = (tuff.open(path).step(1)[name][...] for path in (sys.argv[1], "{SAMPLE}"))
    assert found.size and np.array_equal(found, wanted), name
"""


@pytest.fixture
def packed(run):
    run("tuff", "convert", SAMPLE, "a.tuff")
    run("tuff", "pack", "a.tuff", "a.zip")


@contextlib.contextmanager
def serving(scheme):
    """Gives the URL of the current folder. The certificate is cert.pem."""
    with Faulty(Path.cwd()) as server:
        if scheme == "https":
            request = f"req -x509 -newkey rsa:2048 -nodes -subj /CN={HOST} -config /dev/null"
            request += f" -addext subjectAltName=IP:{HOST} -keyout key.pem -out cert.pem"
            subprocess.run(["/python/bin/openssl", *request.split()], check=True)
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain("cert.pem", "key.pem")
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        yield server.url.replace("http", scheme)


def test_archives(run, packed):
    run("tuff", "verify", "a.zip")
    run("tuff", "unpack", shutil.make_archive("deflated", "zip", ".", "a.tuff"), "b.tuff")
    for path in ("a.zip", "b.tuff"):
        run("tuff", "diff", SAMPLE, path)
        run("python", "-c", SAME_VALUES, path)


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_urls(run, packed, scheme):
    with serving(scheme) as url:
        for name in ("a.zip", "a.tuff"):
            settings = {**WITH_LIBCURL, "CURL_CA_BUNDLE": "cert.pem"}
            run("tuff", "diff", SAMPLE, f"{url}/{name}", **settings)
            run("python", "-c", SAME_VALUES, f"{url}/{name}", **settings)


def test_a_url_without_libcurl_says_what_is_missing(run, packed):
    with serving("http") as url:
        assert "libcurl.so.4" in run("tuff", "ls", f"{url}/a.zip", status=1)


def test_libcurl_gets_none_of_the_wheels_openssl(run, packed):
    with serving("http") as url:
        log = run("tuff", "ls", f"{url}/a.zip", LD_DEBUG="bindings", **WITH_LIBCURL)
    used = set(
        re.findall(r"binding file /python/\S*/lib(?:ssl|curl)\S* .* to (\S*libcrypto\S*)", log)
    )
    assert {Path(library).name for library in used} == {"libcrypto.so.3"}
