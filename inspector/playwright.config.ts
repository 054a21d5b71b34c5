// $CAIRN_BUILD is the folder with the command and the examples. $CHROMIUM names the browser, if it
// is not `chromium` on the PATH.
import { execFileSync } from "node:child_process";

import { defineConfig } from "@playwright/test";

export default defineConfig({
  testDir: "test",
  outputDir: "../build/inspector-results",
  reporter: "list",
  workers: 1,
  timeout: 180_000,
  expect: { timeout: 30_000 },
  use: {
    actionTimeout: 30_000,
    viewport: { width: 1280, height: 760 },
    launchOptions: {
      executablePath:
        process.env.CHROMIUM ??
        execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
      args: ["--disable-gpu", "--disable-quic"],
    },
  },
});
