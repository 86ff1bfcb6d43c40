// Three contracts in BigInt, rounded once. This passes:
//
//     lastcent check examples/node/exact.mjs

// BigInt division truncates, which is the floor here: nothing that is divided is negative.
const halfUp = (top, bottom) => (2n * top + bottom) / (2n * bottom);
const min = (a, b) => (a < b ? a : b);
const sum = (amounts) => amounts.reduce((a, b) => a + b, 0n);

export function refundClawback({ earned, order_total, refunds, balance }) {
  const total = BigInt(order_total);
  let refunded = 0n;
  let clawed = 0n;
  const claws = [];
  for (const refund of refunds) {
    refunded = min(refunded + BigInt(refund), total);
    const owed = halfUp(BigInt(earned) * refunded, total);
    claws.push(owed - clawed);
    clawed = owed;
  }
  const collected = min(clawed, BigInt(balance));
  return { claws, balance: BigInt(balance) - collected, debt: clawed - collected };
}

/** A leg's factor as [top, bottom]. The price goes from text to a fraction, never to a double. */
function legFactor(price, result) {
  const [whole, decimals = ""] = price.split(".");
  const top = BigInt(whole + decimals);
  const bottom = 10n ** BigInt(decimals.length);
  return {
    win: [top, bottom],
    push: [1n, 1n],
    void: [1n, 1n],
    "half-win": [bottom + top, 2n * bottom],
    "half-lose": [1n, 2n],
    lose: [0n, 1n],
  }[result];
}

export function parlaySettlement({ legs, stake_cents }) {
  const [top, bottom] = legs
    .map(([price, result]) => legFactor(price, result))
    .reduce(([a, b], [c, d]) => [a * c, b * d], [1n, 1n]);
  const shown = String(halfUp(top * 10_000n, bottom)).padStart(5, "0");
  return [`${shown.slice(0, -4)}.${shown.slice(-4)}`, (BigInt(stake_cents) * top) / bottom];
}

// A plain sort() goes by UTF-16 unit. UTF-8 bytes sort in code point order.
const byCodePoint = (a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b));

export function subledgerTieout(x) {
  const total = (rows) => sum(rows.map(([day, amount]) => (day <= x.as_of ? BigInt(amount) : 0n)));
  const customers = Object.entries(x.sub).map(([name, rows]) => ({ name, balance: total(rows) }));
  const control = total(x.control);
  const subledger = sum(customers.map(({ balance }) => balance));
  const inCredit = customers.filter(({ balance }) => balance < 0n);
  return {
    control,
    subledger,
    difference: control - subledger,
    credit_balances: inCredit.map(({ name }) => name).sort(byCodePoint),
    open_customers: customers.filter(({ balance }) => balance !== 0n).length,
  };
}
