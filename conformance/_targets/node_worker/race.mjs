// Starts the commands of a step together, and says when each began and ended.
import { setImmediate as nextTurn } from "node:timers/promises";

const PENDING = Symbol("pending");

/** Answers `{book, commands, delays}` with a function that runs one command. */
export async function race(run, { book, commands, delays }, reset) {
  if (commands[0].op === "open") await reset?.();
  const start = performance.now();

  async function client(command, place) {
    // Timers count whole milliseconds, and a call may take far less.
    while (performance.now() < start + delays[place]) await nextTurn();
    const began = performance.now();
    const call = Promise.resolve(run(book, command));
    const returned = performance.now();
    // A call that never waited was over when it returned, however late its promise is read.
    const waited = (await Promise.race([call, PENDING])) === PENDING;
    return { result: (await call) ?? null, began, ended: waited ? performance.now() : returned };
  }

  // After an error, the other commands must still end before the next step begins.
  const clients = commands.map(client);
  await Promise.allSettled(clients);
  return Promise.all(clients);
}
