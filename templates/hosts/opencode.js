// This plugin hands OpenCode's events to steward, which guards what the agent does to the repository.

import { execFile, execFileSync } from "node:child_process";
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { resolve as resolvePath } from "node:path";

const COMMAND = "steward hook agent --host opencode";
const EVENTS = [
  "tool.execute.before",
  "tool.execute.after",
  "session.created",
  "session.compacted",
  "chat.message",
  "session.idle",
  "dispose",
];

/** A push is checked with its builds, which may take this long. */
const TIMEOUT_MS = 900_000;
/** These tools change and send nothing, and a subagent's own calls are checked one by one. */
const UNCHECKED_TOOLS = ["glob", "grep", "skill", "task", "todowrite"];
const FILE_NAME = process.platform === "win32" ? "steward.exe" : "steward";
const NOT_ON_PATH =
  "steward is not on PATH, so the agent gate is off. Install steward, then restart this session.";

/**
 * @typedef {object} Reply
 * @property {"deny" | "continue"} [decision]
 * @property {string} [reason]
 * @property {string} [context] This is text for the model.
 * @property {boolean} [isMissing] This says that steward is not on PATH.
 */

/**
 * @typedef {object} Clone
 * @property {string} root
 * @property {string} gitFolder
 */

/**
 * @typedef {object} Session
 * @property {string} [parent] This is the session that started a subagent.
 * @property {string} [source] This says why the model is to be briefed with the next message.
 * @property {import("@opencode-ai/sdk").UserMessage} [message] This is the person's last message.
 * @property {string} [answer] This is the agent's last text.
 * @property {boolean} [mayContinue] This says whether steward may still prolong the turn.
 */

/**
 * Returns what `read` returns, or nothing if it throws.
 *
 * @template T
 * @param {() => T} read
 */
function attempt(read) {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/**
 * Returns a folder of the clone that `directory` is in.
 *
 * @param {string} directory
 * @param {string} option This tells `git rev-parse` which folder.
 */
function findFolder(directory, option) {
  // A clone can hold a folder that looks like a bare repository.
  const words = ["-c", "safe.bareRepository=explicit", "rev-parse", option];
  const folder = execFileSync("git", words, {
    cwd: directory,
    encoding: "utf8",
    stdio: "pipe",
    windowsHide: true,
  });
  return resolvePath(directory, folder.trim());
}

/**
 * Returns the places where a package manager puts steward into the project at `root`.
 *
 * @param {string} root
 */
function projectCopies(root) {
  const { platform, arch } = process;
  const scripts = platform === "win32" ? "Scripts" : "bin";

  // The platform's package is beside where the package really is, since pnpm links it from elsewhere.
  const link = resolvePath(root, "node_modules/git-steward");
  const native = `../git-steward-${platform}-${arch}/bin`;
  return [
    attempt(() => resolvePath(realpathSync(link), native, FILE_NAME)),
    resolvePath(root, ".venv", scripts, FILE_NAME),
    resolvePath(root, "venv", scripts, FILE_NAME),
  ];
}

/**
 * Returns the binary that `steward install` recorded in a clone, the project's own copy, or the spare.
 *
 * @param {Clone} clone
 */
function findSteward({ root, gitFolder }) {
  const record = resolvePath(gitFolder, "steward/binary");
  const candidates = [
    attempt(() => readFileSync(record, "utf8").trimEnd()),
    // A user's own plugin also runs in strangers' clones.
    ...(COMMAND.includes("--user") ? [] : projectCopies(root)),
    resolvePath(gitFolder, "steward/bin", FILE_NAME),
  ];
  return candidates.find((file) => file && existsSync(file));
}

/**
 * Runs steward on one payload, and returns its reply.
 *
 * @param {Clone | undefined} clone
 * @param {object} payload
 * @returns {Promise<Reply>}
 */
function runSteward(clone, payload) {
  const [name, ...words] = COMMAND.split(" ");
  const program = (clone && findSteward(clone)) || name;

  return new Promise((resolve) => {
    const options = { timeout: TIMEOUT_MS, windowsHide: true };
    const child = execFile(program, words, options, (error, output) => {
      try {
        resolve(JSON.parse(output));
      } catch {
        resolve({ isMissing: error?.code === "ENOENT" });
      }
    });

    // A steward that could not start has closed the pipe, which the callback above reports.
    child.stdin?.on("error", () => {});
    child.stdin?.end(JSON.stringify(payload));
  });
}

/** @type {import("@opencode-ai/plugin").Plugin} */
export const Steward = async ({ client, directory }) => {
  /** @type {Map<string, Session>} */
  const sessions = new Map();
  const clone = attempt(() => ({
    root: findFolder(directory, "--show-cdup"),
    gitFolder: findFolder(directory, "--git-common-dir"),
  }));

  /** @param {string} id */
  function sessionOf(id) {
    const session = sessions.get(id) ?? { source: "resume" };
    sessions.set(id, session);
    return session;
  }

  /**
   * @param {string} event
   * @param {string} id
   * @param {object} [fields]
   * @returns {Promise<Reply>}
   */
  async function send(event, id, fields) {
    if (!EVENTS.includes(event)) return {};

    const { parent } = sessionOf(id);
    return runSteward(clone, {
      opencode_plugin: 1,
      hook_event_name: event,
      cwd: directory,
      session_id: parent ?? id,
      agent_id: parent ? id : undefined,
      ...fields,
    });
  }

  /**
   * Returns what the model is told at the start of a session, and again after a compaction.
   *
   * @param {string} id
   */
  async function brief(id) {
    const session = sessionOf(id);
    const { source } = session;
    if (!source) return undefined;
    session.source = undefined;

    const reply = await send("session.created", id, { source });
    if (!reply.isMissing) return reply.context;

    // A toast is shown only where there is a terminal interface.
    const body = {
      message: NOT_ON_PATH,
      variant: /** @type {const} */ ("warning"),
    };
    client.tui.showToast({ body }).catch(() => {});
    return `Tell the user: ${NOT_ON_PATH}`;
  }

  /**
   * Ends a turn, or has the agent go on once if steward finds errors in its work.
   *
   * @param {string} id
   */
  async function endTurn(id) {
    const session = sessionOf(id);
    const { parent, message, answer, mayContinue } = session;
    if (parent || !message) return;
    session.mayContinue = false;

    const { decision, reason } = await send("session.idle", id, {
      stop_hook_active: !mayContinue,
      last_assistant_message: answer,
    });
    if (decision !== "continue" || !reason || !mayContinue) return;

    await client.session.promptAsync({
      path: { id },
      body: {
        agent: message.agent,
        model: message.model,
        parts: [{ type: "text", text: reason, synthetic: true }],
      },
    });
  }

  return {
    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      if (UNCHECKED_TOOLS.includes(tool)) return;

      const call = { tool_name: tool, tool_input: args };
      const reply = await send("tool.execute.before", sessionID, call);
      if (reply.decision === "deny") throw new Error(reply.reason);
    },

    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      // The result of an MCP tool has another shape, and steward has nothing to add to it.
      const hasText = typeof result?.output === "string";
      if (UNCHECKED_TOOLS.includes(tool) || !hasText) return;

      const { context } = await send("tool.execute.after", sessionID, {
        tool_name: tool,
        tool_input: args,
        tool_response: result.output,
      });
      if (context) result.output += `\n\n${context}`;
    },

    "chat.message": async ({ sessionID }, { message, parts }) => {
      const session = sessionOf(sessionID);
      const texts = parts.filter((part) => part.type === "text");
      const typed = texts.find((part) => !part.synthetic);
      if (session.parent || !typed) return;
      session.message = message;
      session.mayContinue = true;

      const briefing = await brief(sessionID);
      const prompt = typed.text;
      const { context } = await send("chat.message", sessionID, { prompt });

      const text = [briefing, context].filter(Boolean).join("\n\n");
      if (text) {
        parts.push({ ...typed, id: `${typed.id}s`, text, synthetic: true });
      }
    },

    "experimental.text.complete": async ({ sessionID }, { text }) => {
      sessionOf(sessionID).answer = text;
    },

    event: async ({ event }) => {
      if (event.type === "session.created") {
        const { id, parentID } = event.properties.info;
        sessions.set(id, { parent: parentID, source: "startup" });
      } else if (event.type === "session.compacted") {
        sessionOf(event.properties.sessionID).source = "compact";
        await send(event.type, event.properties.sessionID);
      } else if (event.type === "session.error" && event.properties.sessionID) {
        // A turn that the person interrupted, or that failed, is not taken up again.
        sessionOf(event.properties.sessionID).mayContinue = false;
      } else if (event.type === "session.idle") {
        await endTurn(event.properties.sessionID);
      }
    },

    dispose: async () => {
      for (const [id, { message }] of sessions) {
        if (message) await send("dispose", id);
      }
    },
  };
};
