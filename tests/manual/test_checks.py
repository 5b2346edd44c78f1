"""The manual's checks pass a right page, and fail each kind of wrong one."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).parent


def block(head, text):
    return f"```{head}\n{text}\n```\n"


RIGHT = (
    f"<!--\n{block('sh', 'export WHO=world')}-->\n"
    + block("c file=hello.c", "hello")
    + block("console fails", "$ cat hello.c; \\\n  echo $WHO 12\nhello\nworld ...\n$ false")
    + block("python", "n = 2")
    + block("pycon", ">>> n * n\n4")
    + block("c from=source.c", "one\n...\nthree")
    + block('sh unrun="needs Slurm"', "false")
    + block("text", "a drawing")
)
WRONG_EXAMPLES = {
    "printed:\nb": block("console", "$ echo b\na"),
    "printed:\nunshown": block("console", "$ echo unshown"),
    "ended with 1": block("console", "$ false"),
    "ended with 0": block("console fails", "$ true"),
    "the commands ended with 1": block("sh", "false\ntrue"),
    "does not go as": block("pycon", ">>> 1\n2"),
    "ZeroDivisionError": block("python", "1 / 0"),
    "nothing runs": block("c", "int x;"),
    "no later example": block("c file=a.c", "int x;"),
    "not lines of": block("c from=source.c", "one\nthree"),
    "a mark is": block("sh unrun", "true"),
    "needs a fence": "Run:\n\n    false\n",
}
WRONG_LINKS = {
    "[a](other.md)": "no such file",
    '<img src="a.png">': "no such file",
    "[a](..)": "no such file",
    "[a\nb](page.md#other)": "no such heading",
    "```sh\n# comment\n```\n[a](#comment)": "no such heading",
}


def check(script, text):
    with tempfile.TemporaryDirectory() as root:
        Path(root, "page.md").write_text(text)
        Path(root, "source.c").write_text("    one\n    two\n    three\n")
        command = [sys.executable, "-B", HERE / script, root]
        done = subprocess.run(
            command, capture_output=True, text=True, env={"PATH": "/usr/bin:/bin"}
        )
    return done.returncode, done.stdout + done.stderr


class Checks(unittest.TestCase):
    def expect(self, script, text, status, message):
        with self.subTest(text):
            found, said = check(script, text)
            self.assertIn(message, said)
            self.assertEqual(found, status, said)

    def test_examples(self):
        self.expect("run_examples.py", RIGHT, 0, "passed: page.md")
        self.expect("run_examples.py", block("sh", "exit 77"), 0, "skipped: page.md")
        for message, text in WRONG_EXAMPLES.items():
            self.expect("run_examples.py", text, 1, message)

    def test_links(self):
        right = (
            "# The `a` b?\n# The a b\n[a](#the-a-b) [b](page.md#the-a-b-1) `f[0](x)` [c](source.c)"
        )
        self.expect("check_links.py", right, 0, "0 broken")
        for text, message in WRONG_LINKS.items():
            self.expect("check_links.py", text, 1, message)


if __name__ == "__main__":
    unittest.main()
