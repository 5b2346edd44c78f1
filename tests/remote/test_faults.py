"""What a reader makes of a server that misbehaves, and what it tells that server."""

import collections
import os
import shutil
import threading
import time
import unittest

from harness import ARGUMENT, CORRUPT, IO, NOT_FOUND, READS, STALE, UNSUPPORTED, Case, tuff
from servers import HOST, Exchange, free_ports

KEYS = {
    "AWS_ACCESS_KEY_ID": "hidden-key",
    "AWS_SECRET_ACCESS_KEY": "hidden-secret",
    "AWS_SESSION_TOKEN": "hidden-token",
}
PASSING = {
    "429": lambda e: e.answer(429),
    "500": lambda e: e.answer(500, b"x" * 100_000),
    "503": lambda e: e.answer(503),
    "reset": Exchange.reset,
    "short body": Exchange.cut,
    "short length": lambda e: setattr(e, "body", e.body[: len(e.body) // 2]),
}


def at_first(fault):
    """Spoils the first request for each range."""
    seen = collections.Counter()

    def spoil(exchange):
        seen[exchange.name, exchange.headers["Range"]] += 1
        if seen[exchange.name, exchange.headers["Range"]] == 1:
            fault(exchange)

    return spoil


def is_data(exchange):
    return "/data." in exchange.name


class Faults(Case):
    def setUp(self):
        self.server = self.faulty()
        self.archive = f"{self.server.url}/run.zip"
        self.directory = f"{self.server.url}/run.tuff"

    def test_local_files_do_not_load_libcurl(self):
        client = self.client()
        client.does(f"write {self.new_folder()}/new", f"open {self.root}/run.zip", *READS)
        client.fails("libcurl", NOT_FOUND)
        client.does(f"open {self.archive}", "libcurl")

    def test_writers_refuse(self):
        self.client().fails(f"write {self.directory}", UNSUPPORTED, "a URL can only be read")
        local = self.root / "run.tuff"
        for words in (
            ["prune", self.directory, "--keep-last", "1"],
            ["recover", local, self.directory],
            ["convert", local, self.directory],
            ["pack", local, self.archive],
            ["unpack", self.root / "run.zip", self.directory],
        ):
            done = tuff(*words)
            self.assertNotEqual(done.returncode, 0, words)
            self.assertIn("URL", done.stderr, words)
        self.assertEqual(self.server.log, [])

    def test_passing_faults_are_retried(self):
        client = self.client()
        for name, fault in PASSING.items():
            with self.subTest(name):
                self.server.fault = at_first(fault)
                client.does(f"open {self.archive}", "whole")

    def test_a_stall_is_retried(self):
        self.server.fault = lambda e: len(self.server.log) == 1 and e.stall()
        self.client(TUFF_URL_PATIENCE="4").does(f"open {self.archive}")

    def test_lasting_faults_end_and_the_reader_recovers(self):
        def drip(exchange):
            exchange.wfile.write(b"HTTP/1.1 206 \r\n")
            while True:
                exchange.wfile.write(b"a: b\r\n")
                time.sleep(0.05)

        client = self.client(TUFF_URL_PATIENCE="1")
        for fault in (PASSING["503"], Exchange.cut, Exchange.stall, drip):
            self.server.fault = lambda e: None
            client.does(f"open {self.directory}", "whole")
            self.server.fault = fault
            client.fails("whole", IO, self.directory, "data.1.0", "attempts")
        self.server.fault = lambda e: None
        time.sleep(0.1)
        client.does("whole")

    def test_pauses_grow_and_retry_after_holds(self):
        times = []

        def refuse(exchange):
            times.append(time.monotonic())
            if len(times) < 5:
                exchange.answer(429, Retry_After="1" if len(times) == 1 else "0")

        self.server.fault = refuse
        client = self.client()
        client.does(f"open {self.archive}")
        for before, after, least in zip(times, times[1:], (1, 0.05, 0.1, 0.2)):
            self.assertGreaterEqual(after - before, least)
        self.server.log.clear()
        self.server.fault = lambda e: e.answer(503, Retry_After="3600")
        client.fails(f"open {self.archive}", IO, "503")
        self.assertEqual(len(self.server.log), 1)

    def test_signals_shorten_no_pause(self):
        times = []

        def refuse_once(exchange):
            times.append(time.monotonic())
            if len(times) == 1:
                exchange.answer(429, Retry_After="1")

        self.server.fault = refuse_once
        self.client().does("timer", f"open {self.archive}", "whole")
        self.assertGreaterEqual(times[1] - times[0], 1)

    def test_a_server_that_takes_few_requests_at_once(self):
        places = threading.Semaphore(2)

        def limit(exchange):
            if places.acquire(blocking=False):
                time.sleep(0.005)
                places.release()
            else:
                exchange.answer(429)

        self.server.fault = limit
        self.client().does(f"open {self.archive}", "sparse", "steps")

    def test_a_server_that_shortens_ranges(self):
        def shorten(exchange):
            if exchange.status == 206:
                first, _, total = exchange.fields["Content-Range"][6:].replace("/", "-").split("-")
                exchange.body = exchange.body[:100_000]
                last = int(first) + len(exchange.body) - 1
                exchange.fields["Content-Range"] = f"bytes {first}-{last}/{total}"

        self.server.fault = shorten
        self.client().does(f"open {self.archive}", "whole", f"open {self.directory}", "whole")

    def test_a_200_is_refused_and_not_downloaded(self):
        sent, ended = [], threading.Semaphore(0)

        def send_all(exchange):
            try:
                exchange.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n" % 2**40)
                while len(sent) < 1000:
                    sent.append(exchange.wfile.write(bytes(2**20)))
            finally:
                ended.release()

        self.server.fault = send_all
        for url in (self.archive, self.directory):
            self.client().fails(f"open {url}", UNSUPPORTED, url, "does not support ranges")
            ended.acquire()
        self.assertLess(len(sent), 100)

    def test_no_wrong_byte_gets_through(self):
        def claim(text):
            return lambda e: e.fields.update({"Content-Range": text})

        client = self.client()
        for fault, status, words in (
            (claim("bytes 1-100/99999999"), IO, "another range"),
            (claim("bytes */99999999"), IO, "another range"),
            (lambda e: e.fields.pop("Content-Range"), IO, "another range"),
            (lambda e: setattr(e, "body", e.body + b"more"), IO, "another range"),
            (lambda e: e.fields.update({"Content-Encoding": "gzip"}), UNSUPPORTED, "Encoding"),
            (lambda e: e.answer(204), IO, "204"),
            (lambda e: setattr(e, "body", e.body[::-1]), CORRUPT, "checksum"),
        ):
            self.server.fault = lambda e: None
            client.does(f"open {self.archive}")
            self.server.fault = fault
            client.fails("whole", status, words)

    def test_an_archive_that_changes_is_stale(self):
        def date_only(exchange):
            exchange.fields["Last-Modified"] = exchange.fields.pop("ETag", "")

        path, client = self.root / "changing.zip", self.client()
        for fault, change in (
            (lambda e: None, lambda: os.utime(path, (1, 1))),
            (date_only, lambda: os.utime(path, (1, 1))),
            (lambda e: e.fields.pop("ETag"), lambda: os.truncate(path, 3_000_000)),
            (lambda e: None, lambda: os.truncate(path, 10)),
            (lambda e: None, path.unlink),
        ):
            shutil.copy(self.root / "run.zip", path)
            self.server.fault = fault
            client.does(f"open {self.server.url}/{path.name}", "sparse")
            change()
            client.fails("whole", STALE, path.name)

    def test_refusals_name_the_url_without_its_secrets(self):
        client = self.client()
        for code, status in ((403, IO), (404, NOT_FOUND)):
            self.server.fault = lambda e, code=code: e.answer(code, b"hidden")
            for name in ("run.zip", "run.tuff", "run: 1"):
                url = f'http://me:hidden@{HOST}:{self.server.server_port}/{name}?sig="a hidden"'
                messages = [client.fails(f"open {url}", status)]
                for command in ("ls", "verify", "status", "inspect", "profile", "trace"):
                    messages.append(tuff(command, url).stderr)
                for message in messages:
                    self.assertIn(f"{self.server.url}/{name}", message)
                    self.assertIn(f"answers {code}", message)
                    self.assertNotIn("hidden", message)

    def test_a_refusal_of_data_is_no_damage_but_its_absence_is(self):
        client = self.client()
        for code, status in ((403, IO), (404, CORRUPT)):
            self.server.fault = lambda e, code=code: is_data(e) and e.answer(code)
            client.does(f"open {self.directory}")
            client.fails("whole", status, "data.1.0", str(code))

    def test_bad_urls_fail_at_once(self):
        client = self.client()
        client.fails(f"open http://{HOST}:{free_ports(1)[0]}/run.zip", IO, "connect")
        client.fails("open http:///run.zip", ARGUMENT, "no host")
        client.fails(f"open http://{HOST}:port/run.zip", ARGUMENT)
        self.assertNotIn("hidden", client.fails(f"open http://me:a hidden@{HOST}:port/", ARGUMENT))
        client.fails(f"open {self.archive}?{'x' * 5000}", UNSUPPORTED, "limit")
        self.client(TUFF_URL_PATIENCE="soon").fails(f"open {self.archive}", ARGUMENT, "PATIENCE")
        self.assertEqual(self.server.log, [])

    def test_the_query_and_the_password_go_to_every_file(self):
        url = f"http://me:word@{HOST}:{self.server.server_port}/run.tuff/?a=%2F&b=1#part"
        self.client().does(f"open {url}", "whole")
        for exchange in self.server.log:
            self.assertRegex(exchange.path, r"^/run\.tuff/[\w.]+\?a=%2F&b=1$")
            self.assertEqual(exchange.headers["Authorization"], "Basic bWU6d29yZA==")

    def test_keys_follow_no_redirect_to_another_server(self):
        other = self.faulty()

        def redirect(exchange):
            inside = exchange.name.removeprefix("/bucket")
            exchange.answer(307, Location=inside if inside != exchange.name else other.url + inside)

        self.server.fault = redirect
        client = self.client(AWS_ENDPOINT_URL=self.server.url, AWS_REGION="north-1", **KEYS)
        client.does("open s3://bucket/run.zip", "whole", "open s3://bucket/run.tuff", "whole")
        for exchange in self.server.log:
            signed = "(cache-control;)?host;x-amz-content-sha256;x-amz-date;x-amz-security-token"
            pattern = f"hidden-key/\\d+/north-1/s3/aws4_request, ?SignedHeaders={signed},"
            self.assertRegex(exchange.headers["Authorization"], pattern)
            self.assertEqual(exchange.headers["x-amz-security-token"], "hidden-token")
        client.does(f"open http://me:hidden@{HOST}:{self.server.server_port}/run.zip", "whole")
        for exchange in other.log:
            self.assertNotRegex(str(exchange.headers), "(?i)hidden|authorization|amz")

    def test_only_s3_gets_the_keys(self):
        client = self.client(AWS_ENDPOINT_URL=self.server.url, **KEYS)
        client.does(f"open {self.archive}")
        self.assertNotIn("hidden", str(self.server.log[0].headers))

    def test_a_bucket_in_another_region(self):
        page = b"<Code>PermanentRedirect</Code><Key>hidden-key</Key>"
        self.server.fault = lambda e: e.answer(301, page, x_amz_bucket_region="west-2")
        client = self.client(AWS_ENDPOINT_URL=self.server.url, **KEYS)
        message = client.fails("open s3://b/run.zip", IO, "PermanentRedirect", "AWS_REGION=west-2")
        self.assertNotIn("hidden", message)

    def test_bad_redirects(self):
        client = self.client(AWS_ENDPOINT_URL=self.server.url, **KEYS)
        for target, words in ((f"file://{self.root}/run.zip", "protocol"), ("/again", "redirects")):
            self.server.fault = lambda e, target=target: e.answer(302, Location=target)
            for url in (self.archive, "s3://b/run.zip"):
                client.fails(f"open {url}", IO, words)

    def test_a_redirect_is_remembered_until_it_expires(self):
        def redirect(exchange):
            if "?" not in exchange.path:
                exchange.answer(302, Location=f"/run.zip?{ticket}")
            elif not exchange.path.endswith(ticket):
                exchange.answer(403)

        self.server.fault, ticket, client = redirect, "first", self.client()
        client.does(f"open {self.archive}", "sparse")
        self.assertEqual([e.path for e in self.server.log].count("/run.zip"), 1)
        ticket = "second"
        client.does("whole")

    def test_a_proxy(self):
        proxy = self.faulty()
        self.client(http_proxy=proxy.url).does(f"open {self.archive}", "whole")
        self.assertEqual(({e.path for e in proxy.log}, self.server.log), ({self.archive}, []))

    def test_requests_are_under_way_together_with_one_thread_asked_for(self):
        client = self.client()
        client.does(f"open {self.directory}", "sparse")
        for line, count in (("sparse", 32), ("steps", 24), ("batch", 24)):
            met = self.server.await_together(count, is_data)
            client.does(line)
            self.assertTrue(met.is_set(), line)


if __name__ == "__main__":
    unittest.main()
