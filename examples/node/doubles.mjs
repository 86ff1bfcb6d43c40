// A parlay in doubles, as it is often written. This fails, with a payout that is one cent off:
//
//     lastcent check examples/node/doubles.mjs

function legFactor(price, result) {
  const d = parseFloat(price);
  return { win: d, push: 1, void: 1, "half-win": (1 + d) / 2, "half-lose": 0.5, lose: 0 }[result];
}

export function parlaySettlement({ legs, stake_cents }) {
  const factor = legs.reduce((product, [price, result]) => product * legFactor(price, result), 1);
  return [factor.toFixed(4), Math.floor(stake_cents * factor)];
}
