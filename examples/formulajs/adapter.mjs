// Decimal numbers travel as text, and PMT takes doubles.
import { PMT } from "@formulajs/formulajs";

export const payment = (rate, periods, loan, balloon, inAdvance) =>
  PMT(Number(rate), periods, Number(loan), Number(balloon), inAdvance);
