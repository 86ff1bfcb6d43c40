// Two contracts, written twice, for Java 17 or later. The first passes and the second fails:
//
//     lastcent check --exec "java examples/java/Adapter.java exact"
//     lastcent check --exec "java examples/java/Adapter.java doubles"

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The line protocol: one JSON request a line, one JSON reply to each. */
public class Adapter {
    public static void main(String[] args) throws IOException {
        Money money = switch (String.join(" ", args)) {
            case "exact" -> new Exact();
            case "doubles" -> new Doubles();
            default -> throw new IllegalArgumentException("Give one argument: exact or doubles.");
        };
        var lines = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        long id = 0;
        for (String line; (line = lines.readLine()) != null; ) {
            // Requests are numbered from 0, so even one that cannot be read gets its reply.
            var reply = new HashMap<String, Object>(Map.of("id", id++));
            try {
                Map<String, Object> request = Json.read(line);
                if (request.containsKey("hello")) {
                    reply.put("contracts", List.of("parlay-settlement", "refund-clawback"));
                } else {
                    reply.put("output", answer(money, request));
                }
            } catch (RuntimeException error) {
                reply.put("error", error.toString());
            }
            System.out.println(Json.write(reply));
            System.out.flush();
        }
    }

    @SuppressWarnings("unchecked")
    static Object answer(Money money, Map<String, Object> request) {
        var x = (Map<String, Object>) request.get("input");
        if (request.get("contract").equals("parlay-settlement")) {
            var legs = (List<List<String>>) x.get("legs");
            return money.parlay(legs, (BigInteger) x.get("stake_cents"));
        }
        return money.clawback(
                (BigInteger) x.get("earned"), (BigInteger) x.get("order_total"),
                (List<BigInteger>) x.get("refunds"), (BigInteger) x.get("balance"));
    }
}

abstract class Money {
    /** Each leg is [price, result]. The answer is [factor, payout]. */
    abstract List<Object> parlay(List<List<String>> legs, BigInteger stakeCents);

    /** earned * refunded / total, rounded half up. */
    abstract BigInteger pointsOwed(BigInteger earned, BigInteger refunded, BigInteger total);

    Map<String, Object> clawback(
            BigInteger earned, BigInteger total, List<BigInteger> refunds, BigInteger balance) {
        var refunded = BigInteger.ZERO;
        var clawed = BigInteger.ZERO;
        var claws = new ArrayList<BigInteger>();
        for (var refund : refunds) {
            refunded = refunded.add(refund).min(total);
            var owed = pointsOwed(earned, refunded, total);
            claws.add(owed.subtract(clawed));
            clawed = owed;
        }
        var collected = clawed.min(balance);
        return Map.of(
                "claws", claws,
                "balance", balance.subtract(collected),
                "debt", clawed.subtract(collected));
    }
}

class Exact extends Money {
    private static final BigDecimal HALF = new BigDecimal("0.5");

    @Override
    List<Object> parlay(List<List<String>> legs, BigInteger stakeCents) {
        // With no MathContext, a BigDecimal keeps every digit of a product.
        var factor = BigDecimal.ONE;
        for (var leg : legs) {
            var price = new BigDecimal(leg.get(0));
            factor = factor.multiply(switch (leg.get(1)) {
                case "win" -> price;
                case "push", "void" -> BigDecimal.ONE;
                case "half-win" -> BigDecimal.ONE.add(price).multiply(HALF);
                case "half-lose" -> HALF;
                case "lose" -> BigDecimal.ZERO;
                default -> throw new IllegalArgumentException(leg.get(1));
            });
        }
        BigInteger payout = factor.multiply(new BigDecimal(stakeCents)).toBigInteger();
        return List.of(factor.setScale(4, RoundingMode.HALF_UP).toPlainString(), payout);
    }

    @Override
    BigInteger pointsOwed(BigInteger earned, BigInteger refunded, BigInteger total) {
        return earned.multiply(refunded).add(total.shiftRight(1)).divide(total);
    }
}

class Doubles extends Money {
    @Override
    List<Object> parlay(List<List<String>> legs, BigInteger stakeCents) {
        double factor = 1;
        for (var leg : legs) {
            double price = Double.parseDouble(leg.get(0));
            factor *= switch (leg.get(1)) {
                case "win" -> price;
                case "push", "void" -> 1;
                case "half-win" -> (1 + price) / 2;
                case "half-lose" -> 0.5;
                case "lose" -> 0;
                default -> throw new IllegalArgumentException(leg.get(1));
            };
        }
        long payout = (long) (stakeCents.doubleValue() * factor);
        return List.of(String.format(Locale.ROOT, "%.4f", factor), payout);
    }

    @Override
    BigInteger pointsOwed(BigInteger earned, BigInteger refunded, BigInteger total) {
        double share = refunded.doubleValue() / total.doubleValue();
        return BigInteger.valueOf(Math.round(earned.doubleValue() * share));
    }
}

/**
 * The JDK has no JSON. This reads only what these two contracts send: objects, lists, integers
 * and strings with no escapes. In your own adapter, use the library you already have.
 */
class Json {
    private static final Pattern TOKEN = Pattern.compile("\"[^\"]*\"|[^\\s,:\\[\\]{}]+|[\\[\\]{}]");

    static Map<String, Object> read(String line) {
        Matcher tokens = TOKEN.matcher(line);
        next(tokens);
        return object(tokens);
    }

    private static String next(Matcher tokens) {
        tokens.find();
        return tokens.group();
    }

    private static Map<String, Object> object(Matcher tokens) {
        var object = new HashMap<String, Object>();
        for (String key; !(key = next(tokens)).equals("}"); ) {
            object.put((String) value(key, tokens), value(next(tokens), tokens));
        }
        return object;
    }

    private static Object value(String token, Matcher tokens) {
        if (token.equals("{")) return object(tokens);
        if (token.startsWith("\"")) return token.substring(1, token.length() - 1);
        if (!token.equals("[")) return new BigInteger(token);
        var list = new ArrayList<Object>();
        for (String item; !(item = next(tokens)).equals("]"); ) list.add(value(item, tokens));
        return list;
    }

    static String write(Object value) {
        if (value instanceof Map<?, ?> map) {
            return map.keySet().stream()
                    .map(key -> write(key) + ":" + write(map.get(key)))
                    .collect(joining(",", "{", "}"));
        }
        if (value instanceof List<?> list) {
            return list.stream().map(Json::write).collect(joining(",", "[", "]"));
        }
        if (value instanceof String text) {
            return text.chars()
                    .mapToObj(c -> c < ' ' || c > '~' || c == '"' || c == '\\'
                            ? String.format("\\u%04x", c) : Character.toString(c))
                    .collect(joining("", "\"", "\""));
        }
        return value.toString();
    }
}
