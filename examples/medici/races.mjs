// medici for concurrent-journal: ./run --config races.toml
//
// As in adapter.mjs, medici stores and voids entries, refuses a second void and works out every
// balance. Its balance cache is off, since that is wrong even with no race. Each void gives its own
// id as the reason, unless SAME_REASON is set.
import medici from "medici";
import mongoose from "mongoose";

const dateOf = (day) => new Date(Date.UTC(2000, 0, 1 + day));
const posts = new Map();

const operations = {
  open: () => "ok",
  async post(book, { id, day, lines }) {
    const entry = book.entry(id, dateOf(day));
    for (const [account, cents] of lines) {
      if (cents > 0) entry.debit(account, cents);
      else entry.credit(account, -cents);
    }
    posts.set(id, (await entry.commit())._id);
    return "ok";
  },
  async reverse(book, { id, of }) {
    if (!posts.has(of)) return "rejected";
    const useOriginalDate = true;
    await book.void(posts.get(of), process.env.SAME_REASON ? "void" : id, {}, useOriginalDate);
    return "ok";
  },
  async balance(book, { account, as_of }) {
    const until = as_of === null ? {} : { end_date: dateOf(as_of) };
    return -(await book.balance({ account, ...until })).balance;
  },
};

export async function concurrentJournal(name, command) {
  try {
    return await operations[command.op](new medici.Book(name, { balanceSnapshotSec: 0 }), command);
  } catch (error) {
    // Any other error, such as a lost connection, must not pass for a refusal.
    if (error instanceof medici.JournalAlreadyVoidedError) return "rejected";
    if (error.message.startsWith("Already voided")) return "rejected";
    throw error;
  }
}

export async function lastcentSetup() {
  const url = process.env.MEDICI_EXAMPLE_URL;
  if (!url) throw new Error('No database. Use ./run in place of "lastcent check": it starts one.');
  await mongoose.connect(url);
  await medici.initModels();
}

export const lastcentReset = () => posts.clear();
export const lastcentTeardown = () => mongoose.disconnect();
