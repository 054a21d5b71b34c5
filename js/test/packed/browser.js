// Headless Chromium, for as long as a test runs. $CHROMIUM names it, if it is not on the PATH.
import { execSync } from "node:child_process";

import { chromium } from "playwright-core";

export async function launchChromium(t) {
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? `${execSync("command -v chromium")}`.trim(),
    args: ["--disable-gpu", "--disable-quic"],
  });
  t.after(() => browser.close());
  return browser;
}
