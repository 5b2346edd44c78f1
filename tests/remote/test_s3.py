"""Reading from SeaweedFS, which checks S3's signatures."""

import hashlib
import hmac
import time
import unittest
import urllib.parse

import servers
from harness import IO, NOT_FOUND, READS, Case

KEY, SECRET = "hidden-key", "hidden/secret+:="
ODD_NAME = "a b+c=d&é(1)~%41.zip"


def presign(endpoint, path):
    moment = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime())
    scope = f"{moment[:8]}/us-east-1/s3/aws4_request"
    fields = {"Algorithm": "AWS4-HMAC-SHA256", "Credential": f"{KEY}/{scope}", "Date": moment}
    fields.update(Expires="600", SignedHeaders="host")
    query = urllib.parse.urlencode({f"X-Amz-{name}": value for name, value in fields.items()})
    request = f"GET\n{path}\n{query}\nhost:{endpoint.split('/')[2]}\n\nhost\nUNSIGNED-PAYLOAD"
    text = f"AWS4-HMAC-SHA256\n{moment}\n{scope}\n{hashlib.sha256(request.encode()).hexdigest()}"
    signature = f"AWS4{SECRET}".encode()
    for part in (*scope.split("/"), text):
        signature = hmac.digest(signature, part.encode(), "sha256")
    return f"{endpoint}{path}?{query}&X-Amz-Signature={signature.hex()}"


class S3(Case):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.endpoint, store = cls.lasting.enter_context(
            servers.seaweedfs(cls.new_folder(), KEY, SECRET)
        )
        for name in ("public/run.zip", "private/run.zip", f"private/runs/{ODD_NAME}"):
            store(name, (cls.root / "run.zip").read_bytes())
        for file in (cls.root / "run.tuff").iterdir():
            store(f"private/run/{file.name}", file.read_bytes())

    def with_keys(self, secret=SECRET):
        keys = {"AWS_ACCESS_KEY_ID": KEY, "AWS_SECRET_ACCESS_KEY": secret}
        return self.client(AWS_ENDPOINT_URL=self.endpoint, **keys)

    def test_with_keys(self):
        client = self.with_keys()
        for name in ("run.zip", "run", "run/", f"runs/{ODD_NAME}"):
            client.does(f"open s3://private/{name}", *READS)
        client.fails("open s3://private/other.zip", NOT_FOUND, "s3://private/other.zip", "404")

    def test_a_wrong_secret(self):
        words = ("s3://private/run.zip", "403", "SignatureDoesNotMatch")
        message = self.with_keys("hidden-and-wrong").fails("open s3://private/run.zip", IO, *words)
        self.assertNotIn("hidden", message)

    def test_without_keys(self):
        client = self.client(AWS_ENDPOINT_URL_S3=self.endpoint + "/")
        client.does("open s3://public/run.zip", "whole")
        client.fails("open s3://private/run.zip", IO, "403")
        client.does(f"open {presign(self.endpoint, '/private/run.zip')}", "whole")


if __name__ == "__main__":
    unittest.main()
