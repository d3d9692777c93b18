// Saves a URL as a file, in a container that has no curl: `node download.mjs URL FILE`.

import { writeFile } from "node:fs/promises";

const TIMEOUT_MS = 120_000;

const [url, file] = process.argv.slice(2);
const response = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) });
if (!response.ok) {
  throw new Error(`the server answered ${response.status}`);
}
await writeFile(file, new Uint8Array(await response.arrayBuffer()));
