// The line protocol of `lastcent check --exec`: one JSON request a line, one JSON reply to each.
// exact.mjs and doubles.mjs show how to use it:
//
//     lastcent check --exec "node examples/node/exact.mjs"
import { createInterface } from "node:readline";

// JSON.stringify refuses a BigInt, and lastcent reads a string of digits as an integer.
const digits = (_, value) => (typeof value === "bigint" ? String(value) : value);
const send = (reply) => process.stdout.write(JSON.stringify(reply, digits) + "\n");

/** Answers until input ends. `contracts` maps each name to a function, which may be async. */
export async function serve(contracts) {
  for await (const line of createInterface({ input: process.stdin })) {
    // Inputs are exact as numbers while the limits stay below 2^53, as the default ones do.
    const { id, hello, contract, input } = JSON.parse(line);
    try {
      if (hello) send({ id, contracts: Object.keys(contracts) });
      else send({ id, output: (await contracts[contract](input)) ?? null });
    } catch (error) {
      send({ id, error: String(error?.stack ?? error) });
    }
  }
}
