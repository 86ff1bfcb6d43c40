// Medusa prorates a line and its discount over the units that are kept, and says how much can still
// be refunded. It never rounds to cents, so the adapter rounds that figure and refunds its fall.
import { decorateCartTotals, MathBN } from "@medusajs/utils";

function refundable({ quantity, price, discount }, returned) {
  const item = {
    id: "item",
    quantity,
    unit_price: MathBN.div(price, 100),
    adjustments: [{ amount: MathBN.div(discount, 100) }],
    detail: { return_received_quantity: returned },
  };
  const [{ refundable_total }] = decorateCartTotals({ items: [item] }).items;
  return MathBN.mult(refundable_total, 100).integerValue().toNumber();
}

export function partialRefund({ lines, returns }) {
  const returned = lines.map(() => 0);
  const gross = returns.map(([line, units]) => {
    const before = refundable(lines[line], returned[line]);
    returned[line] += units;
    return before - refundable(lines[line], returned[line]);
  });
  // The config asks for untaxed lines only.
  return { net: gross, tax: gross.map(() => 0), gross };
}
