// js-money does the whole split. The adapter only wraps and unwraps the amounts.
import Money from "js-money";

export const allocation = (total, weights) =>
  new Money(total, Money.USD).allocate(weights).map((part) => part.amount);
