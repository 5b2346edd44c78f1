"""Reading from a real web server."""

import os
import shutil
import subprocess
import unittest
import zipfile
from pathlib import Path

import servers
from harness import ARGUMENT, IO, NOT_FOUND, READS, Case, tuff

BP = Path(__file__).resolve().parents[1] / "bp/data"


class Nginx(Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        secure = cls.new_folder()
        cls.url = cls.lasting.enter_context(servers.nginx(cls.new_folder(), cls.root))
        cls.tls_url = cls.lasting.enter_context(servers.nginx(secure, cls.root, tls=True))
        cls.certificate = str(secure / "cert.pem")

    def test_names_as_users_type_them(self):
        (self.root / "a b%é").symlink_to("run.tuff")
        (self.root / "content").symlink_to("run.zip")
        (self.root / "packed.tuff").symlink_to("run.zip")
        client = self.client()
        client.does(f"open {self.url}/run.zip", *READS, f"open {self.url}/run.tuff", *READS)
        client.does(f"open {self.url.upper()}/run.zip?download=1")
        for name in ("run.tuff/", "a b%é", "a%20b%25%C3%A9/", "content", "packed.tuff"):
            client.does(f"open {self.url}/{name}", "sparse")
        client.does(f"open {self.url}/moved/run.zip", f"open {self.url}/moved/run.tuff", "sparse")
        client.fails(f"open {self.url}/other", NOT_FOUND, f"{self.url}/other", "404")

    def test_one_of_several_datasets_in_an_archive(self):
        with zipfile.ZipFile(self.root / "both.zip", "w") as archive:
            for file in (self.root / "run.tuff").iterdir():
                archive.write(file, f"a.tuff/{file.name}")
                archive.write(file, f"more/b/{file.name}")
        client, url = self.client(), f"{self.url}/both.zip"
        client.fails(f"open {url}", ARGUMENT, "2 datasets")
        client.does(f"open {url}/a.tuff?x", "sparse", f"open {url}/more/b/", "sparse")
        client.fails(f"open {url}/c", NOT_FOUND, "no such dataset in the archive")

    @unittest.skipUnless("FORTRAN_CLIENT" in os.environ, "tuff was built without Fortran")
    def test_fortran(self):
        for name in ("run.zip", "run.tuff"):
            printed = subprocess.check_output([os.environ["FORTRAN_CLIENT"], f"{self.url}/{name}"])
            self.assertEqual(int(printed), (2 + 5) * 2654435761 % 2**32 >> 8)

    def test_certificates_are_checked(self):
        self.client().fails(f"open {self.tls_url}/run.zip", IO, "certificate", "CURL_CA_BUNDLE")
        for name in ("CURL_CA_BUNDLE", "SSL_CERT_FILE", "AWS_CA_BUNDLE"):
            client = self.client(**{name: self.certificate})
            client.does(f"open {self.tls_url}/run.zip", "sparse")
        other_name = self.tls_url.replace(servers.HOST, "localhost")
        client.fails(f"open {other_name}/run.zip", IO, "certificate")
        client.fails(f"open {self.tls_url}/downgraded/run.zip", IO, "protocol")

    def test_a_forked_child_has_connections_of_its_own(self):
        client = self.client(CURL_CA_BUNDLE=self.certificate)
        client.does(f"open {self.tls_url}/run.zip", "sparse", "fork")

    def assert_as_local(self, name, *words):
        far, near = (tuff(*words, f"{place}/{name}") for place in (self.url, self.root))
        self.assertEqual(far.returncode, near.returncode, (name, words, far.stderr))
        self.assertEqual(far.stdout.replace(self.url, str(self.root)), near.stdout, (name, words))

    def test_commands(self):
        for name in ("run.zip", "run.tuff"):
            for words in (
                "ls -lD",
                "ls --json",
                "ls --where >16777000",
                "profile",
                "trace",
                "inspect",
            ):
                self.assert_as_local(name, *words.split())
            url, copy = f"{self.url}/{name}", self.new_folder()
            for words in (
                ["verify", url],
                ["status", url],
                ["convert", url, copy / "copy.tuff"],
                ["diff", url, copy / "copy.tuff"],
                ["replay", url, copy / "replayed.tuff"],
                ["replay", url, "--emit-c", "-"],
                ["profile", url, "--json"],
                *([["unpack", url, copy / "unpacked.tuff"]] if name == "run.zip" else []),
            ):
                done = tuff(words[0], words[1] + "?hidden", *words[2:])
                self.assertEqual(done.returncode, 0, (words, done.stderr))
                self.assertNotIn("hidden", done.stdout + done.stderr, words)

    def test_adios2(self):
        for stem in ("steps_v292_bp4", "steps_v292_bp5", "operators_v2102_bp5", "flush_v2121_bp4"):
            shutil.copytree(BP / f"{stem}.bp", self.root / f"{stem}.bp")
            self.assert_as_local(f"{stem}.bp", "ls", "-ladvD")
        # The first step has not ended, so the index is empty.
        os.truncate(self.root / "steps_v292_bp5.bp/md.idx", 0)
        self.assert_as_local("steps_v292_bp5.bp", "ls")


if __name__ == "__main__":
    unittest.main()
