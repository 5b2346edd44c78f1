"""Runs the examples of the project's pages, as "The manual" in docs/testing.md describes.

usage: run_examples.py ROOT [PAGE]

Without PAGE, it runs each page in a process of its own, or those whose path has a word of $PAGES.
"""

import contextlib
import doctest
import os
import re
import shlex
import signal
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

from pages import Fault, blocks_of, find_pages

SKIPPED = 77
SECONDS_A_PAGE = 200
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.M)


class Shell:
    """One bash for a whole page, so that `cd` and `export` last."""

    def __init__(self, folder):
        self.script, self.output = folder / "example.sh", folder / "output"
        self.bash = subprocess.Popen(
            "bash", stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, start_new_session=True
        )

    def run(self, text):
        """Returns the exit status, and what was printed."""
        self.script.write_text(text)
        self.output.unlink(missing_ok=True)  # a job in the background may still write to it
        script, output = shlex.quote(str(self.script)), shlex.quote(str(self.output))
        print(f". {script} >{output} 2>&1 </dev/null; echo $?", file=self.bash.stdin, flush=True)
        status = int(self.bash.stdout.readline() or self.bash.wait())
        printed = self.output.read_text(errors="replace")
        if status == SKIPPED:
            print(printed, end="")
            sys.exit(SKIPPED)
        return status, printed

    def close(self):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.bash.pid, signal.SIGKILL)  # with the servers that the page has started
        self.bash.wait()


def same_text(shown, printed):
    shown, printed = (re.sub(r"(?m) +$", "", text).strip("\n") for text in (shown, printed))
    pattern = re.escape(shown).replace(re.escape("..."), ".*")
    return re.fullmatch(pattern, printed, re.S) is not None


class Session:
    """A reader who follows a page from its top, in an empty folder."""

    def __init__(self, root, folder):
        self.root = root
        self.names = {"__name__": "__main__"}
        os.chdir(tempfile.mkdtemp(dir=folder))
        os.symlink(root / "examples", "examples")
        self.shell = Shell(folder)

    def console(self, block):
        commands = list(COMMAND.finditer(block.text))
        if not block.text.startswith("$ "):
            raise Fault(block.line, "a console block starts with '$ '")
        for match in commands:
            command, shown = match.groups()
            status, printed = self.shell.run(command)
            must_fail = "fails" in block.marks and match is commands[-1]
            if bool(status) != must_fail or not same_text(shown, printed):
                said = f"$ {command}\nended with {status} and printed:\n{printed}"
                raise Fault(block.line, f"{said}\nThe page shows:\n{shown}")

    def sh(self, block):
        status, printed = self.shell.run(f"set -e\n{block.text}\nset +e")
        if status:
            raise Fault(block.line, f"the commands ended with {status} and printed:\n{printed}")

    def pycon(self, block):
        test = doctest.DocTestParser().get_doctest(block.text, self.names, "page", "", block.line)
        runner = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS)
        results = runner.run(test, clear_globs=False)
        self.names = test.globs
        if results.failed or not results.attempted:
            raise Fault(block.line, "Python's session does not go as the page shows")

    def python(self, block):
        try:
            exec(compile("\n" * block.line + block.text, "page", "exec"), self.names)
        except Exception:
            raise Fault(block.line, traceback.format_exc()) from None

    def compare_excerpt(self, block):
        def lines(text):
            return "".join(f"\n{line.strip()}\n" for line in text.splitlines() if line.strip())

        source = self.root / block.marks["from"]
        pattern = ".*".join(map(re.escape, lines(block.text).split("\n...\n")))
        if not source.is_file() or not re.search(pattern, lines(source.read_text()), re.S):
            raise Fault(block.line, f"these are not lines of {block.marks['from']}")

    def save(self, block, later):
        path = Path(block.marks["file"])
        # CMake finds its file without being told.
        name = "cmake" if path.name == "CMakeLists.txt" else path.name
        if not any(name in other.text and "unrun" not in other.marks for other in later):
            raise Fault(block.line, f"no later example uses {path}")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(block.text)

    def follow(self, block, later):
        if "from" in block.marks:
            self.compare_excerpt(block)
        if "file" in block.marks:
            self.save(block, later)
        elif {"from", "unrun"} & set(block.marks) or block.language == "text":
            return
        elif block.language in ("console", "sh", "pycon", "python"):
            getattr(self, block.language)(block)
        else:
            raise Fault(block.line, "nothing runs this block: mark it file=, from= or unrun=")


def run_page(root, page):
    signal.signal(signal.SIGALRM, lambda *_: sys.exit(f"{page}: it takes too long"))
    signal.alarm(SECONDS_A_PAGE)
    sys.dont_write_bytecode = False  # or each page compiles xarray, pandas and Dask anew
    with tempfile.TemporaryDirectory() as folder:
        session = Session(root, Path(folder))
        try:
            blocks = blocks_of((root / page).read_text())
            for n, block in enumerate(blocks):
                session.follow(block, blocks[n + 1 :])
        except Fault as fault:
            sys.exit(f"{page}:{fault}")
        finally:
            session.shell.close()


def run_pages(root):
    words = os.environ.get("PAGES", "").split() or [""]
    pages = [str(page.relative_to(root)) for page in find_pages(root)]
    statuses = []
    for page in (page for page in pages if any(word in page for word in words)):
        before = sum(os.times()[2:4])
        statuses.append(subprocess.run([sys.executable, "-B", __file__, root, page]).returncode)
        verdict = {0: "passed", SKIPPED: "skipped"}.get(statuses[-1], "FAILED")
        print(f"{verdict}: {page}, {sum(os.times()[2:4]) - before:.1f} s of CPU", flush=True)
    sys.exit(not statuses or bool(set(statuses) - {0, SKIPPED}))


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    (run_page if sys.argv[2:] else run_pages)(Path(sys.argv[1]).resolve(), *sys.argv[2:])
