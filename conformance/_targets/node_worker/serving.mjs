// Serves a JavaScript module to the kit. modules.py, in the folder above, describes the messages.
import { writeSync } from "node:fs";
import { Readable } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import { inspect, types } from "node:util";
import { argumentsFor, described, restoreBind } from "./arguments.mjs";
import { parse, written } from "./json.mjs";
import { Exports, LoadError, WORKER, imported, sources } from "./loading.mjs";
import * as watching from "./watching.mjs";

const order = JSON.parse(process.argv.pop());
const requests = process.stdin.setEncoding("utf8");
const exit = process.exit.bind(process);
// The target reads nothing, and prints to the log.
Object.defineProperty(process, "stdin", { value: Readable.from([]), configurable: true });
Object.defineProperty(process, "stdout", { value: process.stderr, configurable: true });

const pause = new Int32Array(new SharedArrayBuffer(4));

/** Writes a reply. The mark sets it apart from whatever a child or a logger writes to the same pipe. */
function send(id, key, json) {
  let rest = Buffer.from(`${order.mark}{"id":${id},"${key}":${json}}\n`);
  while (rest.length > 0) {
    try {
      rest = rest.subarray(writeSync(1, rest));
    } catch (error) {
      if (error.code !== "EAGAIN") throw error;
      Atomics.wait(pause, 0, 0, 1);
    }
  }
}

/** Returns the stack, without the frames of this worker and of Node. */
function trace(error) {
  const text = typeof error?.stack === "string" ? error.stack : `Error: ${inspect(error)}`;
  const isOurs = (line) => /^\s+at /.test(line) && (line.includes(WORKER) || /\bnode:/.test(line));
  const lines = text.split("\n").filter((line) => !isOurs(line));
  return Buffer.from(lines.join("\n").slice(0, 7000)).toString();
}

let exported;
const bound = new Map();
const hooks = {};

const run = (found, values = []) => found?.function.apply(found.self, values);
const lookUp = (name) => (order.function ? exported.at(name) : exported.find(name));

async function load() {
  if (order.watch) await watching.start();
  exported = new Exports(await imported(order.module));
  restoreBind();
  const single = order.function && lookUp(order.function);
  return {
    functions: (order.function ? [order.function] : order.wanted).filter(lookUp),
    single: order.function,
    others: exported.names().slice(0, 5000),
    parameters: order.describe && single ? described(single.function) : null,
  };
}

async function bind(bindings) {
  for (const name of ["setup", "reset", "teardown"]) {
    hooks[name] = exported.find(`lastcent_${name}`);
    if (types.isGeneratorFunction(hooks[name]?.function)) {
      throw new LoadError(
        `lastcent_${name} has a \`yield\`, so it would never run. Make it a plain function, and ` +
          "put any clean-up in lastcent_teardown.",
      );
    }
  }
  const calls = {};
  for (const [contract, binding] of Object.entries(bindings)) {
    const found = lookUp(binding.function);
    const names = binding.raced ? binding.fields : argumentsFor(found.function, binding);
    calls[contract] = { function: found.path, placed: names };
    bound.set(contract, async (input) => {
      // A race is reset once for each book.
      if (hooks.reset && (!binding.raced || input.commands[0].op === "open")) await run(hooks.reset);
      const values = names?.map((key) => input[key]) ?? [input];
      const answer = await (binding.raced ? race(found, input) : run(found, values));
      return written(answer, binding.shape.any_value);
    });
  }
  await run(hooks.setup);
  return { sources: await sources(order.module), calls };
}

/** Starts the commands of a step together, and says when each began and ended. */
async function race(found, { book, commands, delays }) {
  const start = performance.now();
  const pending = Symbol("pending");

  async function client(command, place) {
    // Timers count whole milliseconds, and a call may take far less.
    while (performance.now() < start + delays[place]) await nextTurn();
    const began = performance.now();
    const call = Promise.resolve(run(found, [book, command]));
    const returned = performance.now();
    // A call that never waited was over when it returned, however late its promise is read.
    const waited = (await Promise.race([call, pending])) === pending;
    return { result: (await call) ?? null, began, ended: waited ? performance.now() : returned };
  }

  // After an error, the other commands must still end before the next step begins.
  const clients = commands.map(client);
  await Promise.allSettled(clients);
  return Promise.all(clients);
}

const starting = [load, bind];

async function reply({ id, contract, input }) {
  if (contract === watching.WATCH) return send(id, "output", JSON.stringify(watching.obey(input)));
  const step = starting.shift();
  try {
    send(id, "output", step ? written(await step(input)) : await bound.get(contract)(input));
  } catch (error) {
    const loading = step ? "The target threw an error while loading. Fix that first.\n" : "";
    const text = error instanceof LoadError ? error.message : loading + trace(error);
    send(id, "error", JSON.stringify(text));
    if (step) exit(1);
  }
  watching.afterCall();
}

// readline would also end a line at U+2028, which a name may hold.
let started = "";
for await (const chunk of requests) {
  const lines = chunk.split("\n");
  lines[0] = started + lines[0];
  started = lines.pop();
  for (const line of lines) await reply(parse(line));
}
// A call may have imported more. What the hook imports was not under check.
const last = await sources(order.module).catch(() => null);
try {
  await run(hooks.teardown);
  send(-1, "output", JSON.stringify(last));
} catch (error) {
  send(-1, "error", JSON.stringify(trace(error)));
}
// A connection that the target left open must not keep the process alive.
exit(0);
