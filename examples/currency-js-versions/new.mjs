import currency from "currency-new";

export const parsed = (amount) => currency(amount).toString();
