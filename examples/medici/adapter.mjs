// medici decides whether an entry balances, stores it, voids it, refuses a second void, and
// works out every balance. The adapter turns days into dates, remembers medici's id for each
// accepted post (so a reversal is never voided), and flips the sign: medici counts credits as
// positive. It also refuses an entry with no lines.
//
// With --no-cache, medici's balance snapshots are off.
import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";
import medici from "medici";
import mongoose from "mongoose";

const options = process.argv.includes("--no-cache") ? { balanceSnapshotSec: 0 } : {};
const dateOf = (day) => new Date(Date.UTC(2000, 0, 1 + day));

const operations = {
  async post(book, posts, { id, day, lines }) {
    if (lines.length === 0) return "rejected";
    const entry = book.entry(id, dateOf(day));
    for (const [account, cents] of lines) {
      if (cents > 0) entry.debit(account, cents);
      else entry.credit(account, -cents);
    }
    posts.set(id, (await entry.commit())._id);
    return "ok";
  },
  async reverse(book, posts, { id, of }) {
    if (!posts.has(of)) return "rejected";
    const useOriginalDate = true;
    await book.void(posts.get(of), id, {}, useOriginalDate);
    return "ok";
  },
  async balance(book, _, { account, as_of }) {
    const until = as_of === null ? {} : { end_date: dateOf(as_of) };
    return -(await book.balance({ account, ...until })).balance;
  },
};

// Any other error, such as a lost connection, must not pass for a refusal.
function refusal(error) {
  const unbalanced = error.message.startsWith("INVALID_JOURNAL");
  if (unbalanced || error instanceof medici.JournalAlreadyVoidedError) return "rejected";
  throw error;
}

async function journal({ commands }) {
  // A new book is empty, and costs less than clearing the database.
  const book = new medici.Book(randomUUID(), options);
  const posts = new Map();
  const results = [];
  for (const command of commands) {
    results.push(await operations[command.op](book, posts, command).catch(refusal));
  }
  return results;
}

const send = (reply) => console.log(JSON.stringify(reply));

const url = process.env.MEDICI_EXAMPLE_URL;
if (!url) throw new Error('No database. Use ./run in place of "lastcent check": it starts one.');
await mongoose.connect(url);
await medici.initModels();
for await (const line of createInterface({ input: process.stdin })) {
  const { id, hello, input } = JSON.parse(line);
  try {
    send(hello ? { id, contracts: ["journal"] } : { id, output: await journal(input) });
  } catch (error) {
    send({ id, error: String(error?.stack ?? error) });
  }
}
await mongoose.disconnect();
