#!/usr/bin/env node
// Runs the binary that npm installed for this platform, and ends as it does.
"use strict";

const { spawn } = require("node:child_process");
const { optionalDependencies, repository } = require("./package.json");

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];
const onWindows = process.platform === "win32";
const name = `@git-decide/${process.platform}-${process.arch}`;

function fail(cause, hint) {
  console.error(`error: ${cause}\n  hint: ${hint}`);
  process.exit(1);
}

function findBinary() {
  if (!(name in optionalDependencies)) {
    const source = repository.url.replace(/^git\+/, "");
    fail(
      `git-decide has no binary for ${process.platform} on ${process.arch}`,
      `build one: cargo install --locked --git ${source} git-decide`,
    );
  }
  try {
    return require.resolve(`${name}/git-decide${onWindows ? ".exe" : ""}`);
  } catch {
    fail(
      `the package ${name}, which holds the binary, is not installed`,
      "install git-decide again, on this platform and with --include=optional",
    );
  }
}

const child = spawn(findBinary(), process.argv.slice(2), { stdio: "inherit" });
for (const signal of SIGNALS) {
  // A Windows console tells the child itself, and `kill` there would give it no time to finish.
  process.on(signal, () => onWindows || child.kill(signal));
}
child.on("error", (error) => fail(error.message, "install git-decide again"));
child.on("exit", (status, signal) => {
  process.exitCode = status ?? 1;
  if (signal) {
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  }
});
