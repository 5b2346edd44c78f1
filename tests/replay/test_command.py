"""tuff replay on one process."""

import json
import os
import shutil
import unittest

from harness import BP, TUFF, Case, blocks, run


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


class Writes(Case):
    def test_kinds_types_and_names(self):
        for name in "mixed", "names", "null":
            with self.subTest(name):
                original = self.dataset(name)
                out = self.replay(original)
                self.assert_lists_alike(original, out)
                self.assert_lists_alike(original, out, "-lA")

    def test_fill_values(self):
        out = self.replay(self.dataset("mixed"))
        steps = json.loads(self.succeed(TUFF, "ls", "--json", "-d", out, "grid"))
        steps = steps["variables"]["grid"]["steps"]
        self.assertEqual([steps[s]["data"]["values"][-1] for s in "012"], [0, -7, 0])

    def test_metadata_is_enough(self):
        original = self.dataset("mixed")
        subfiles = list(original.glob("data.*"))
        self.assertTrue(subfiles)
        for subfile in subfiles:
            subfile.unlink()
        self.assert_lists_alike(original, self.replay(original))

    def test_adios2(self):
        for name in "steps_v292_bp4", "warpxbtd_bp5_000000":
            with self.subTest(name):
                copy = self.scratch / name
                shutil.copytree(BP / f"{name}.bp", copy, ignore=shutil.ignore_patterns("data.*"))
                self.assert_lists_alike(BP / f"{name}.bp", self.replay(copy), "-aD")

    def test_what_tuff_cannot_hold_is_named(self):
        for name, cause in ("retyped_v283_bp5", "has changed"), ("struct_v2121_bp5", "struct"):
            out = self.new_path()
            done = run(TUFF, "replay", BP / f"{name}.bp", out)
            self.assertEqual(done.returncode, 1)
            self.assertRegex(done.stderr, f"is left out, first in step .*{cause}")
            self.assertTrue(self.listing(out)["variables"])

    def test_report(self):
        original = self.dataset("regular")
        self.replay(original)
        self.assertRegex(self.report, r"^20 steps, 10100 blocks, 0.1 MiB on 1 rank in .* MiB/s\n$")
        self.replay(original, "--json")
        report = json.loads(self.report)
        self.assertAlmostEqual(report.pop("seconds") * report.pop("bytes_per_second"), 80400)
        self.assertEqual(report, {"ranks": 1, "steps": 20, "blocks": 10100, "raw_bytes": 80400})

    def test_pauses(self):
        out = self.replay(self.dataset("paused"), "--pauses")
        self.assertGreater(self.pauses(out)[1], 0.19)
        done = run(TUFF, "replay", self.dataset("null", "counters=off"), out, "-f", "--pauses")
        self.assertEqual(done.returncode, 0)
        self.assertIn("no pause", done.stderr)


class Compression(Case):
    def assert_sizes_alike(self, options, replayed_with, share=0.1):
        """Within that share of the stored size, or for the smallest 0.5% of the raw size."""
        original = self.dataset("fields", options)
        theirs, ours = map(self.listing, (original, self.replay(original, "-o", replayed_with)))
        for name in theirs["variables"]:
            (want,), (got,) = blocks(theirs, name), blocks(ours, name)
            with self.subTest(options=options, name=name):
                self.assertEqual(got["operator"], want["operator"])
                slack = max(share * want["stored_bytes"], 0.005 * want["raw_bytes"])
                self.assertAlmostEqual(got["stored_bytes"], want["stored_bytes"], delta=slack)

    def test_blosc(self):
        self.assert_sizes_alike("operator=blosc", "")
        self.assert_sizes_alike("operator=blosc,codec=zstd", "codec=zstd")

    def test_lorenzo(self):
        """The made-up values are calibrated for Blosc, and Lorenzo needs a little more for them."""
        self.assert_sizes_alike("operator=lorenzo,accuracy=1e-3", "", share=0.15)

    @unittest.skipUnless(os.environ["ZFP"] == "1", "needs ZFP")
    def test_zfp(self):
        self.assert_sizes_alike("operator=zfp,accuracy=1e-3", "")

    def test_operators(self):
        """The variable "late" shows its operator only in its second step."""
        original = self.dataset("mixed")
        for options, environment, want in [
            ("sync=none", "", "blosc"),
            ("sync=none, Operator=none", "", "none"),
            ("", "operator=none", "none"),
            ("", "*: operator=none", "none"),
            ("", "operator_test: operator=none", "blosc"),
        ]:
            out = self.replay(
                original, "--options", options, env={**os.environ, "TUFF_OPTIONS": environment}
            )
            self.assertEqual(blocks(self.listing(out), "late", 1)[0]["operator"], want)


class Refusals(Case):
    def test_output_is_overwritten_only_by_force(self):
        original, out = self.dataset("mixed"), self.dataset("null")
        before = contents(out)
        self.refuse("--force", TUFF, "replay", original, out)
        self.refuse("is no option", TUFF, "replay", original, out, "-f", "--options", "sped=9")
        self.refuse("nowhere", TUFF, "replay", self.scratch / "nowhere", out, "-f")
        self.assertEqual(contents(out), before)
        self.succeed(TUFF, "replay", f"{original}/", f"{out}/", "--force")
        self.assert_lists_alike(original, out)

    def test_dataset_is_never_overwritten(self):
        original, link = self.dataset("null"), self.scratch / "link"
        link.symlink_to(original)
        before = contents(original)
        for out in [f"{link}/."], [link / "new"], [link / "index", "--emit-c"]:
            self.refuse("may not be the dataset", TUFF, "replay", "-f", original, *out)
        self.assertEqual(contents(original), before)

    def test_source_file(self):
        original, source = self.dataset("null"), self.scratch / "proxy.c"
        source.write_text("mine")
        self.refuse("--force", TUFF, "replay", original, "--emit-c", source)
        self.refuse("nowhere", TUFF, "replay", "nowhere", "--emit-c", source, "-f")
        self.assertEqual(source.read_text(), "mine")
        self.succeed(TUFF, "replay", original, "--emit-c", source, "-f")
        self.assertEqual(source.read_text(), self.succeed(TUFF, "replay", "--emit-c", original))

    def test_a_proxy_costs_little_for_each_step(self):
        def cost(name):
            source = self.new_path()
            arguments = [TUFF, "replay", self.dataset(name), "--emit-c", source]
            _, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, TUFF, arguments), 0)
            self.assertEqual(status, 0)
            return usage.ru_maxrss * 1024, source.stat().st_size

        memory, text = ((more - less) / 5000 for more, less in zip(cost("long"), cost("null")))
        self.assertLess(text, 300)
        if not os.environ["SANITIZE"]:  # which holds freed memory back
            self.assertLess(memory, 2500)

    def test_lost_metadata_writes_nothing(self):
        original, out = self.dataset("mixed"), self.new_path()
        (original / "data.1.0").unlink()
        os.truncate(original / "meta.1", (original / "meta.1").stat().st_size // 2)
        self.refuse("meta.1", TUFF, "replay", original, out)
        self.assertFalse(out.exists())

    def test_usage(self):
        self.assertEqual(run(TUFF, "replay", "only").returncode, 2)
        self.assertIn("mpiexec -n", self.succeed(TUFF, "help", "replay"))

    def test_the_command_itself_loads_no_mpi(self):
        self.assertNotIn("libmpi", self.succeed("ldd", TUFF))


if __name__ == "__main__":
    unittest.main()
