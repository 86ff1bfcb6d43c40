// Serves a JavaScript module to the kit. modules.py, in the folder above, describes the messages.
import { writeSync } from "node:fs";
import { Readable } from "node:stream";
import { inspect, types } from "node:util";
import { argumentsFor, described, restoreBind } from "./arguments.mjs";
import { parse, written } from "./json.mjs";
import { Exports, LoadError, sources } from "./loading.mjs";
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
  const worker = new URL(".", import.meta.url).href;
  const isOurs = (line) => /^\s+at /.test(line) && (line.includes(worker) || /\bnode:/.test(line));
  const lines = text.split("\n").filter((line) => !isOurs(line));
  return Buffer.from(lines.join("\n").slice(0, 7000)).toString();
}

let exported;
const functions = new Map();
const bound = new Map();
const anyValues = new Set();
const hooks = {};

const run = (found, values = []) => found?.function.apply(found.self, values);

async function load() {
  if (order.watch) await watching.start();
  exported = await Exports.of(order.module);
  restoreBind();
  for (const name of order.function ? [order.function] : order.wanted) {
    const found = order.function ? exported.at(name) : exported.find(name);
    if (found) functions.set(name, found);
  }
  const single = functions.get(order.function);
  return {
    functions: [...functions.keys()],
    single: order.function || null,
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
    const found = functions.get(binding.function);
    const names = binding.raced ? binding.fields : argumentsFor(found.function, binding);
    calls[contract] = { function: found.path, placed: names };
    if (binding.shape.any_value) anyValues.add(contract);
    if (binding.raced) {
      // A race runs the reset itself, once for each book.
      const { race } = await import("./race.mjs");
      const call = (...values) => run(found, values);
      bound.set(contract, (input) => race(call, input, () => run(hooks.reset)));
      continue;
    }
    bound.set(contract, async (input) => {
      if (hooks.reset) await run(hooks.reset);
      return run(found, names?.map((key) => input[key]) ?? [input]);
    });
  }
  await run(hooks.setup);
  return { sources: await sources(order.module), calls };
}

const starting = [load, bind];

async function reply({ id, contract, input }) {
  if (contract === watching.WATCH) return send(id, "output", JSON.stringify(watching.obey(input)));
  const step = starting.shift();
  try {
    const answer = await (step ?? bound.get(contract))(input);
    send(id, "output", written(answer, anyValues.has(contract)));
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
