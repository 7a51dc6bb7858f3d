// Drives the installed plugin as opencode does. The session "child" is a subagent of "a".
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";

const { AgendaPlugin } = await import(pathToFileURL(`${process.env.XDG_CONFIG_HOME}/opencode/plugins/agenda.js`));

/** @type {(...args: string[]) => string} */
const runAgenda = (...args) => execFileSync("agenda", [...args, "--agent", "opencode-ca978112"], { encoding: "utf8" });

const wakePrompt = Promise.withResolvers();
const session = {
  get: async ({ path }) => ({ data: { parentID: path.id === "child" ? "a" : undefined } }),
  promptAsync: async (request) => wakePrompt.resolve(request),
};
const hooks = await AgendaPlugin({ client: { session }, directory: process.cwd() });

/** @type {() => Promise<string>} */
async function getSystemText() {
  const system = [];
  await hooks["experimental.chat.system.transform"]({ sessionID: "a" }, { system });
  return system.join();
}

const briefing = await getSystemText();
assert.match(briefing, /Ready next:\napi "Add the API"/);
runAgenda("start", "api");
assert.equal(await getSystemText(), briefing);
await hooks.event({ event: { type: "session.compacted", properties: { sessionID: "a" } } });
assert.match(await getSystemText(), /Your tasks:\napi/);

const parts = [{ id: "prt_1", type: "text", text: "go" }];
await hooks["chat.message"]({ sessionID: "a" }, { message: { id: "msg_1", agent: "plan" }, parts });
assert.match(parts[1].text, /^It is .* UTC\.$/);

const [ownCall, foreignCall] = [{ args: {} }, { args: {} }];
await hooks["tool.execute.before"]({ tool: "agenda_time", sessionID: "child" }, ownCall);
await hooks["tool.execute.before"]({ tool: "agenda_calendar_list", sessionID: "a" }, foreignCall);
assert.deepEqual(ownCall.args, { agenda_conversation: { client: "opencode", id: "a", subagent: true } });
assert.deepEqual(foreignCall.args, {});
await hooks["experimental.chat.messages.transform"]({}, { messages: [{ parts: [{ state: { input: ownCall.args } }] }] });
assert.deepEqual(ownCall.args, {});

runAgenda("remind", "1ms", "During the turn.");
const result = { output: "ok" };
await hooks["tool.execute.after"]({ tool: "bash", sessionID: "a" }, result);
assert.match(result.output, /^ok\n\n.*\n.*During the turn\./);

await hooks.event({ event: { type: "session.idle", properties: { sessionID: "a" } } });
runAgenda("remind", "1ms", "While idle.");
const { path, body } = await wakePrompt.promise;
assert.deepEqual([path.id, body.agent], ["a", "plan"]);
assert.match(body.parts[0].text, /While idle\./);

await hooks.dispose();
assert.match(runAgenda("call", "read_task", '{"brief":true}'), /lapsed/);
