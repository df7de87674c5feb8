package dev.seawall.cli.memory;

import dev.seawall.cli.output.Page;
import dev.seawall.cli.output.Report;
import dev.seawall.cli.output.Words;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a namespace holds, the largest owner first.
 *
 * @param complete whether every key was seen, so that the figures are not estimates
 * @param keysInRedis the keys of all primaries, other programs' included
 */
public record MemoryReport(
        String namespace,
        boolean complete,
        long scanned,
        long keysInRedis,
        List<String> refused,
        long memoryBytes,
        List<Usage> owners,
        List<Advice> advice)
        implements Report {
    private static final int BIGGEST = 5;

    static MemoryReport of(
            String namespace, boolean complete, long scanned, long total, List<String> refused, List<Usage> usages) {
        long memory = usages.stream().mapToLong(Usage::memoryBytes).sum();
        List<Usage> owners = usages.stream()
                .sorted(Comparator.comparingLong(Usage::memoryBytes).reversed().thenComparing(Usage::label))
                .toList();
        List<Advice> advice = owners.stream()
                .flatMap(usage -> Advice.on(usage, memory).stream())
                .toList();
        return new MemoryReport(namespace, complete, scanned, total, refused, memory, owners, advice);
    }

    @Override
    public void print(Page page) {
        page.hanging(
                "",
                "The namespace '" + namespace + "' takes " + (complete ? "" : "about ") + Words.bytes(memoryBytes)
                        + ". "
                        + (complete
                                ? "Every key was measured."
                                : "The figures are estimates, from " + Words.number(scanned) + " of "
                                        + Words.number(keysInRedis) + " keys in Redis."));
        if (!refused.isEmpty()) {
            page.hanging(
                    "",
                    "Redis refuses " + String.join(" and ", refused) + "."
                            + (refused.contains("MEMORY USAGE")
                                    ? " Memory counts only the bytes of keys and strings."
                                    : ""));
        }
        page.line("");
        page.table(
                "lrrrrrl",
                rows(List.of("Cache", "Keys", "Memory", "Share", "Mean key", "Mean value", "Encodings"), this::sizes));
        page.line("");
        page.table(
                "lrrrrrr",
                rows(
                        withLabel("Expires in", Stream.of(Usage.Span.values()).map(span -> span.heading)),
                        MemoryReport::expiries));
        page.line("");
        page.line(complete ? "Biggest keys" : "Biggest keys of the sample");
        page.table(
                "rl",
                owners.stream()
                        .flatMap(usage -> usage.biggest().stream())
                        .sorted(Usage.BigKey.BIGGEST_FIRST)
                        .limit(BIGGEST)
                        .map(key -> List.of("  " + Words.bytes(key.memoryBytes()), key.key()))
                        .toList());
        page.line("");
        page.line(advice.isEmpty() ? "Nothing in these figures calls for a change." : "Advice");
        advice.forEach(one -> page.hanging("  " + one.cache() + ": ", one.text()));
    }

    private List<List<String>> rows(List<String> headings, Function<Usage, List<String>> row) {
        return Stream.concat(Stream.of(headings), owners.stream().map(row)).toList();
    }

    private List<String> sizes(Usage usage) {
        return List.of(
                usage.label(),
                Words.number(usage.keys()),
                Words.bytes(usage.memoryBytes()),
                Words.percent((double) usage.memoryBytes() / memoryBytes),
                Words.bytes(usage.mean(usage.keyBytes())),
                usage.valueBytes() == 0 ? "-" : Words.bytes(usage.mean(usage.valueBytes())),
                usage.encodings().entrySet().stream()
                        .map(encoding -> encoding.getKey() + " " + share(encoding.getValue(), usage))
                        .collect(Collectors.joining(", ")));
    }

    private static List<String> expiries(Usage usage) {
        return withLabel(usage.label(), Stream.of(Usage.Span.values()).map(span -> share(usage.expiring(span), usage)));
    }

    private static List<String> withLabel(String label, Stream<String> cells) {
        return Stream.concat(Stream.of(label), cells).toList();
    }

    private static String share(long keys, Usage usage) {
        return keys == 0 ? "-" : Words.percent((double) keys / usage.keys());
    }
}
