// currency.js multiplies or divides, and rounds. One of the two rates is always 1.
import currency from "currency.js";

export function currencyConversion({ amount, source, target }) {
  // With fromCents, the library would read a divisor as cents too.
  const money = currency(amount / 10 ** source.places, { precision: target.places });
  return money.multiply(Number(target.rate)).divide(source.rate).intValue;
}
