#!/usr/bin/env node
// Starts the steward binary from this platform's package, and ends as it does.
// Git's hooks start that binary themselves, so they never wait for Node.
// This is CommonJS, because Yarn's Plug'n'Play does not always load an ES module.

const { spawn } = require("node:child_process");
const { readFileSync } = require("node:fs");
const { constants } = require("node:os");
const { dirname, join } = require("node:path");

/** This is steward's exit code for a run that could not check. */
const COULD_NOT_RUN = 2;

/** @type {NodeJS.Signals[]} */
const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"];

const isWindows = process.platform === "win32";

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`steward: ${message}`);
  process.exit(COULD_NOT_RUN);
}

/** @param {string} folder */
function readManifest(folder) {
  return JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
}

/**
 * @param {string} name
 * @returns {string | undefined} The package's folder, if it is installed.
 */
function findPackage(name) {
  try {
    return dirname(require.resolve(`${name}/package.json`));
  } catch {
    return undefined;
  }
}

/** @returns {string} The path of the binary. */
function findBinary() {
  const { name, version, optionalDependencies } = readManifest(__dirname);
  const platform = `${process.platform}-${process.arch}`;
  const platformPackage = `${name}-${platform}`;
  if (!(platformPackage in optionalDependencies)) {
    fail(
      `there is no binary for ${platform}; build one with: cargo install --locked ${name}`,
    );
  }

  // Node also looks in the folders above the project, where another version may be.
  const folder = findPackage(platformPackage);
  if (folder === undefined || readManifest(folder).version !== version) {
    fail(
      `the package ${platformPackage}@${version}, which holds the binary, is not installed; ` +
        "install your packages again on this system, with their optional dependencies",
    );
  }
  return join(folder, "bin", isWindows ? "steward.exe" : "steward");
}

const binary = findBinary();

// The handlers come first, so that no signal can end Node alone and leave steward running.
for (const signal of STOP_SIGNALS) {
  process.on(signal, () => {
    // Windows gives Ctrl-C to steward too, and `kill` there would leave it no time to clean up.
    if (!isWindows) {
      steward.kill(signal);
    }
  });
}

const steward = spawn(binary, process.argv.slice(2), { stdio: "inherit" });

steward.on("error", (error) => {
  fail(`${error.message}; install your packages again`);
});

steward.on("exit", (code, signal) => {
  if (signal === null) {
    process.exit(code ?? COULD_NOT_RUN);
  }

  // Node outlives a signal that it ignores, such as SIGPIPE, and then exits as a shell would.
  process.exitCode = 128 + constants.signals[signal];
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
});
