"""LibreOffice opens exported tables and saves them, and the root is unchanged."""

import os
import subprocess
import unittest

import awkward
from tables import ROOT, TableTest, rows_of

# The filter's separator, quote, character set, first row, column types and language; then whether
# quoted fields are text, and whether it looks for dates, times and sums of money.
OPTIONS = "{separator},34,76,1,,{language},false,{detects}"


class LibreOffice(TableTest):
    def setUp(self):
        super().setUp()
        sources = (ROOT / "tests/golden/scene.flecs", self.write("awkward.flecs", awkward.SCRIPT))
        self.scene = self.root(*sources, "-o", "scene.car")

    def convert(self, *words):
        profile = f"-env:UserInstallation={self.folder.as_uri()}/profile"
        command = [os.environ.get("SOFFICE", "soffice"), profile, "--headless", *words]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True, timeout=300)

    def open_and_save(self, names, separator=",", language=1033, detects="true"):
        options = OPTIONS.format(separator=ord(separator), language=language, detects=detects)
        self.convert(f"--infilter=CSV:{options}", "--convert-to", "ods", *names)
        for name in names:
            (self.folder / name).unlink()
        sheets = [name.removesuffix(".csv") + ".ods" for name in names]
        self.convert(
            "--convert-to", f"csv:Text - txt - csv (StarCalc):{ord(separator)},34,76", *sheets
        )

    def test_a_sheet(self):
        for separator, language, detects in [
            (",", 1033, "false"),
            (",", 1033, "true"),
            (";", 1031, "true"),
        ]:
            with self.subTest(separator=separator, detects=detects):
                self.output("export", "scene.car", "-o", "sheet.csv", "--separator", separator)
                exported = self.text("sheet.csv")
                self.open_and_save(["sheet.csv"], separator, language, detects)
                rows = [
                    rows_of(text, delimiter=separator)
                    for text in (exported, self.text("sheet.csv"))
                ]
                self.assertEqual(len(rows[1]), len(rows[0]))
                self.assertNotEqual(rows[1], rows[0], "it has read no cell as a number")
                self.assertEqual(self.root("scene.car", "sheet.csv"), self.scene)

    def test_the_tables_of_a_manifest(self):
        self.output("export", "scene.car", "-o", "scene.toml", "--files", "--spreadsheet")
        self.open_and_save([path.name for path in self.folder.glob("*.csv")])
        self.assertEqual(self.root("scene.toml"), self.scene)


if __name__ == "__main__":
    unittest.main()
