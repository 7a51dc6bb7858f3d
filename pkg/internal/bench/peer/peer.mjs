// @ts-check
// The TypeScript packages' side of the comparison; calls.go is agenda's side.
// Each line of standard input is a request in JSON, and its response is one number.
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { TaskConfiguration, TaskPool, TaskToolPackage } from '@johannes.latzel/llm-chat-task';
import { TimePackage, TimerPool } from '@johannes.latzel/llm-chat-time';

/**
 * @typedef {object} Call
 * @property {string} Tool
 * @property {string} Arguments JSON text, with placeholders as in scenarios.go.
 */

/**
 * @typedef {object} Request
 * @property {keyof typeof operations} Operation
 * @property {Call[] | null} Setup
 * @property {Call[]} Timed
 * @property {Call[] | null} Cleanup
 * @property {string} Directory
 * @property {number} TimerCount
 * @property {number} Seconds
 */

const UUID_LENGTH = 36;

/**
 * Returns a function that calls a tool of new pools, and throws if the call fails.
 * @param {{ onExpiry?: (event: { timerId: string }) => Promise<void>, directory?: string }} [options]
 * @returns {Promise<(name: string, argumentsJSON: string) => Promise<string>>}
 */
async function newHost({ onExpiry = async () => {}, directory } = {}) {
  const tasks = await TaskPool.create(new TaskConfiguration({ dir: directory }));
  const tools = [...new TaskToolPackage(tasks).tools(), ...new TimePackage(new TimerPool(onExpiry)).tools()];
  const toolsByName = Object.fromEntries(tools.map((tool) => [tool.name, tool]));
  return async (name, argumentsJSON) => {
    const [{ status, result }] = await toolsByName[name].execute(JSON.parse(argumentsJSON));
    if (status !== 'success') throw new Error(`${name}: ${result}`);
    return result;
  };
}

/**
 * @param {Request} request
 * @returns {Promise<number>} The mean time of a call in Timed, in microseconds.
 */
async function measureCalls({ Setup, Timed, Cleanup }) {
  const callTool = await newHost();
  /** @type {string[]} */
  const ids = [];
  for (const call of Setup ?? []) ids.push((await callTool(call.Tool, call.Arguments)).slice(-UUID_LENGTH));
  // The Buffer flattens each string, which V8 would otherwise do during the measurement.
  const calls = Timed.map(({ Tool, Arguments }) => ({
    Tool,
    Arguments: Buffer.from(Arguments.replace(/@(\d+)@/g, (_, index) => ids[index])).toString(),
  }));
  const start = performance.now();
  for (const call of calls) await callTool(call.Tool, call.Arguments);
  const microseconds = ((performance.now() - start) * 1000) / calls.length;
  for (const call of Cleanup ?? []) await callTool(call.Tool, call.Arguments);
  return microseconds;
}

/**
 * @param {Request} request
 * @returns {Promise<number>} The 99th percentile, in milliseconds.
 */
async function measureLateness({ TimerCount }) {
  /** @type {Map<string, number>} */
  const expiryTimes = new Map();
  const callTool = await newHost({
    onExpiry: async ({ timerId }) => void expiryTimes.set(timerId, performance.timeOrigin + performance.now()),
  });
  /** @type {{ timer_id: string, scheduled_end_at: string }[]} */
  const timers = [];
  for (let i = 0; i < TimerCount; i++) timers.push(JSON.parse(await callTool('start_timer', `{"time":"${1000 + (i % 2000)}ms"}`)));
  while (expiryTimes.size < TimerCount) await sleep(100);
  const delays = timers.map((timer) => Number(expiryTimes.get(timer.timer_id)) - Date.parse(timer.scheduled_end_at));
  return delays.toSorted((a, b) => a - b)[Math.floor(TimerCount * 0.99)];
}

/**
 * @param {Request} request
 * @returns {Promise<number>} The percentage of one core that pending timers use.
 */
async function measureIdleCPU({ TimerCount, Seconds }) {
  const callTool = await newHost();
  for (let i = 0; i < TimerCount; i++) await callTool('start_timer', '{"time":"1h"}');
  await sleep(2000);
  const before = process.cpuUsage();
  await sleep(Seconds * 1000);
  const { user, system } = process.cpuUsage(before);
  for (let i = 1; i <= TimerCount; i++) await callTool('cancel_timer', `{"timer_id":"timer-${i}"}`);
  return (user + system) / Seconds / 1e4;
}

/**
 * Runs Setup on a pool that is stored in Directory.
 * @param {Request} request
 * @returns {Promise<number>} Always 0.
 */
async function writeTasks({ Directory, Setup }) {
  const callTool = await newHost({ directory: Directory });
  for (const call of Setup ?? []) await callTool(call.Tool, call.Arguments);
  return 0;
}

/**
 * @param {Request} request
 * @returns {Promise<number>} The time to open the pool in Directory, in milliseconds.
 */
async function measureLoad({ Directory }) {
  const start = performance.now();
  await newHost({ directory: Directory });
  return performance.now() - start;
}

const operations = { measureCalls, measureLateness, measureIdleCPU, writeTasks, measureLoad };

for await (const line of createInterface({ input: process.stdin })) {
  /** @type {Request} */
  const request = JSON.parse(line);
  console.log(await operations[request.Operation](request));
}
process.exit();
