import currency from "currency-old";

export const parsed = (amount) => currency(amount).toString();
