// A repository and its `cairn serve` for a test, on loopback. $CAIRN names the command.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const pathFromRoot = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

const command = resolve(process.env.CAIRN ?? pathFromRoot("build/cairn"));

export class Server {
  url;
  #process;

  constructor(t) {
    this.folder = mkdtempSync(join(tmpdir(), "cairn-"));
    this.settings = {
      cwd: this.folder,
      env: { ...process.env, CAIRN_KEY: join(this.folder, "key.pem") },
    };
    t.after(async () => {
      await this.kill();
      rmSync(this.folder, { recursive: true });
    });
  }

  cairn(...words) {
    return execFileSync(command, words, { ...this.settings, encoding: "utf8" }).trim();
  }

  /** Copies examples/shared-editor here, and makes board.repo with the commands in its README. */
  setUpBoard() {
    const filter = (path) => !/(node_modules|dist|package-lock\.json|\.repo.*)$/.test(path);
    cpSync(pathFromRoot("examples/shared-editor"), this.folder, { recursive: true, filter });
    const readme = readFileSync(join(this.folder, "README.md"), "utf8");
    for (const line of /^```sh\n(.*?)\n```/ms.exec(readme)[1].split("\n")) {
      this.cairn(...line.split(" ").slice(1));
    }
  }

  /** After the first time, on the port that it had. */
  async start(repository) {
    const address = this.url ? new URL(this.url).host : "127.0.0.1:0";
    const settings = { ...this.settings, stdio: ["ignore", "pipe", "ignore"] };
    this.#process = spawn(command, ["serve", repository, "--listen", address], settings);
    const [line] = await once(this.#process.stdout, "data", {
      signal: AbortSignal.timeout(60_000),
    });
    this.url = /http:\/\/127\.0\.0\.1:\d+/.exec(line)[0];
  }

  async kill() {
    if (this.#process?.kill("SIGKILL")) {
      await once(this.#process, "exit");
    }
    this.#process = undefined;
  }
}

export async function until(isSo) {
  for (let tries = 0; !(await isSo()); tries++) {
    if (tries === 3000) {
      throw new Error(`it never came to be so: ${isSo}`);
    }
    await sleep(20);
  }
}
