// js-money does the whole split. The adapter only wraps and unwraps the amounts.
import { createInterface } from "node:readline";
import Money from "js-money";

const allocation = ({ total, weights }) =>
  new Money(total, Money.USD).allocate(weights).map((part) => part.amount);

const send = (reply) => console.log(JSON.stringify(reply));

for await (const line of createInterface({ input: process.stdin })) {
  const { id, hello, input } = JSON.parse(line);
  try {
    send(hello ? { id, contracts: ["allocation"] } : { id, output: allocation(input) });
  } catch (error) {
    send({ id, error: String(error?.stack ?? error) });
  }
}
