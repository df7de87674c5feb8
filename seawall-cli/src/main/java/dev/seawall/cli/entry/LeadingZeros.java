package dev.seawall.cli.entry;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A spreadsheet saves 00123 as 123, and nothing in the file shows it. So Redis is asked whether the cache holds any of the
 * numbers with zeros in front, and the widths that it does hold are tried on all of them.
 */
record LeadingZeros(Set<Integer> widths) {
    /** Longer numbers do not survive a spreadsheet at all. */
    private static final int WIDEST = 15;

    private static final int SAMPLE = 1000;
    private static final Pattern NUMBER = Pattern.compile("0|[1-9]\\d{0," + (WIDEST - 2) + "}");

    static LeadingZeros in(List<List<String>> keys, Function<String, CompletableFuture<Boolean>> isCached) {
        List<String> numbers = keys.stream().flatMap(LeadingZeros::numbersIn).toList();
        int size = Math.min(SAMPLE, numbers.size());
        List<String> sample = IntStream.range(0, size)
                .mapToObj(i -> numbers.get((int) ((long) i * numbers.size() / size)))
                .toList();
        Set<Integer> widths = new TreeSet<>();
        for (int width = 2; width <= WIDEST; width++) {
            List<CompletableFuture<Boolean>> cached =
                    padded(sample.stream(), width).map(isCached).toList();
            if (cached.stream().filter(CompletableFuture::join).count() > 0) {
                widths.add(width);
            }
        }
        return new LeadingZeros(widths);
    }

    /** Returns the key's other texts, if it is a number. */
    Stream<String> textsOf(List<String> key) {
        return widths.stream().flatMap(width -> padded(numbersIn(key), width));
    }

    private static Stream<String> numbersIn(List<String> key) {
        return key.size() == 1 ? KeyTexts.spellingsOf(key.get(0)).filter(NUMBER.asMatchPredicate()) : Stream.empty();
    }

    private static Stream<String> padded(Stream<String> numbers, int width) {
        return numbers.filter(number -> number.length() < width)
                .map(number -> "0".repeat(width - number.length()) + number);
    }
}
