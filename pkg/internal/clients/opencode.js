// Written by "agenda setup opencode", which overwrites any change to this file.
// It passes opencode's events to "agenda hook", and the replies to the model.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

/** @type {{command: string[], toolNames: string[]}} */
const { command, toolNames } = SETTINGS;
const hookTimeoutMs = 30_000;

/**
 * @typedef {object} Conversation
 * @property {string} id
 * @property {Promise<string>} [briefing] Fixed until a compaction, so that the prompt cache stays valid.
 * @property {object} [settings] The agent and model of the last prompt, which a wake-up keeps.
 * @property {() => void} [stopWaiter]
 */

/** @type {import("@opencode-ai/plugin").Plugin} */
export const AgendaPlugin = async ({ client, directory }) => {
  /** @type {Map<string, Promise<Conversation>>} */
  const conversations = new Map();

  /**
   * Returns a session's conversation, which for a subagent is its parent's.
   * @param {string} id
   * @returns {Promise<Conversation>}
   */
  function getConversation(id) {
    if (!conversations.has(id)) {
      const session = client.session.get({ path: { id } }).catch(() => undefined);
      conversations.set(id, session.then((reply) => (reply?.data?.parentID ? getConversation(reply.data.parentID) : { id })));
    }
    return conversations.get(id);
  }

  /**
   * Starts a hook. Its reply is the text for the model, or "" if it has none or fails.
   * @param {string} action
   * @param {string} id
   * @param {number} [timeout]
   * @returns {{child: import("node:child_process").ChildProcess, reply: Promise<string>}}
   */
  function startHook(action, id, timeout) {
    const child = spawn(command[0], [...command.slice(1), action], { stdio: ["pipe", "pipe", "ignore"], timeout });
    const reply = new Promise((resolve) => {
      child.on("error", () => resolve(undefined));
      createInterface({ input: child.stdout }).once("line", resolve).once("close", resolve);
    });
    child.stdin.on("error", () => {}); // the hook has exited
    child.stdin.write(JSON.stringify({ session_id: id, cwd: directory }) + "\n");
    return { child, reply: reply.then((line) => JSON.parse(line).hookSpecificOutput.additionalContext).catch(() => "") };
  }

  /**
   * @param {string} action
   * @param {string} id
   * @returns {Promise<string>}
   */
  function runHook(action, id) {
    const { child, reply } = startHook(action, id, hookTimeoutMs);
    child.stdin.end();
    return reply;
  }

  /**
   * Starts a turn with the next wake-up. That counts as delivered only when the hook reads true.
   * @param {Conversation} conversation
   * @returns {Promise<void>}
   */
  async function waitAndWake(conversation) {
    const { child, reply } = startHook("stop", conversation.id);
    let isWaiting = true;
    conversation.stopWaiter = () => {
      if (isWaiting) child.stdin.end();
      isWaiting = false;
    };
    child.unref();
    const text = await reply;
    if (!text || !isWaiting) return;
    isWaiting = false;
    const body = { ...conversation.settings, parts: [{ type: "text", text }] };
    const result = await client.session.promptAsync({ path: { id: conversation.id }, body }).catch((error) => ({ error }));
    child.stdin.end(`${!result?.error}\n`);
  }

  return {
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      if (!sessionID) return;
      const conversation = await getConversation(sessionID);
      if (conversation.id !== sessionID) return;
      const briefing = await (conversation.briefing ??= runHook("start", sessionID));
      if (briefing) output.system.push(briefing);
    },
    "chat.message": async ({ sessionID, variant }, { message, parts }) => {
      const conversation = await getConversation(sessionID);
      if (conversation.id === sessionID) conversation.settings = { agent: message.agent, model: message.model, variant };
      const text = await runHook("prompt", sessionID);
      // opencode orders parts by id.
      if (text && parts.length) parts.push({ id: `${parts.at(-1).id}z`, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },
    "tool.execute.before": async ({ tool, sessionID }, output) => {
      if (!toolNames.includes(tool)) return;
      const { id } = await getConversation(sessionID);
      output.args.agenda_conversation = { client: "opencode", id, subagent: id !== sessionID };
    },
    // opencode stores the added argument, which the model has no use for.
    "experimental.chat.messages.transform": async (_, { messages }) => {
      for (const part of messages.flatMap((message) => message.parts)) delete part.state?.input?.agenda_conversation;
    },
    "tool.execute.after": async ({ sessionID }, output) => {
      const canAppend = typeof output?.output === "string" || Array.isArray(output?.content);
      const text = canAppend && (await getConversation(sessionID)).id === sessionID && (await runHook("tool-result", sessionID));
      if (!text) return;
      if (Array.isArray(output.content)) output.content.push({ type: "text", text }); // an MCP tool's result
      else output.output += `\n\n${text}`;
    },
    event: async ({ event }) => {
      const sessionID = event.properties?.sessionID;
      const conversation = await conversations.get(sessionID);
      if (!conversation || conversation.id !== sessionID) return;
      if (event.type === "session.compacted") conversation.briefing = undefined;
      if (["session.status", "session.idle", "session.deleted"].includes(event.type) && event.properties.status?.type !== "idle") conversation.stopWaiter?.();
      if (event.type === "session.idle") void waitAndWake(conversation);
    },
    dispose: async () => {
      const all = new Set(await Promise.all(conversations.values()));
      for (const conversation of all) conversation.stopWaiter?.();
      await Promise.all([...all].map(({ id }) => runHook("end", id)));
    },
  };
};
