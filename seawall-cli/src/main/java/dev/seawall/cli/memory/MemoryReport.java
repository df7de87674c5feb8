package dev.seawall.cli.memory;

import dev.seawall.cli.output.Formats;
import dev.seawall.cli.output.Printer;
import dev.seawall.cli.output.Report;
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
    public void print(Printer out) {
        out.hanging(
                "",
                "The namespace '" + namespace + "' takes " + (complete ? "" : "about ") + Formats.bytes(memoryBytes)
                        + ". "
                        + (complete
                                ? "Every key was measured."
                                : "The figures are estimates, from " + Formats.number(scanned) + " of "
                                        + Formats.number(keysInRedis) + " keys in Redis."));
        if (!refused.isEmpty()) {
            out.hanging(
                    "",
                    "Redis refuses " + String.join(" and ", refused) + "."
                            + (refused.contains("MEMORY USAGE")
                                    ? " Memory counts only the bytes of keys and strings."
                                    : ""));
        }
        out.line("");
        out.table(
                "lrrrrrl",
                rows(List.of("Cache", "Keys", "Memory", "Share", "Mean key", "Mean value", "Encodings"), this::sizes));
        out.line("");
        out.table(
                "lrrrrrr",
                rows(
                        withLabel("Expires in", Stream.of(Usage.Span.values()).map(span -> span.heading)),
                        MemoryReport::expiries));
        out.line("");
        out.line(complete ? "Biggest keys" : "Biggest keys of the sample");
        out.table(
                "rl",
                owners.stream()
                        .flatMap(usage -> usage.biggest().stream())
                        .sorted(Usage.BigKey.BIGGEST_FIRST)
                        .limit(BIGGEST)
                        .map(key -> List.of("  " + Formats.bytes(key.memoryBytes()), key.key()))
                        .toList());
        out.line("");
        out.line(advice.isEmpty() ? "Nothing in these figures calls for a change." : "Advice");
        advice.forEach(one -> out.hanging("  " + one.cache() + ": ", one.text()));
    }

    private List<List<String>> rows(List<String> headings, Function<Usage, List<String>> row) {
        return Stream.concat(Stream.of(headings), owners.stream().map(row)).toList();
    }

    private List<String> sizes(Usage usage) {
        return List.of(
                usage.label(),
                Formats.number(usage.keys()),
                Formats.bytes(usage.memoryBytes()),
                Formats.percent((double) usage.memoryBytes() / memoryBytes),
                Formats.bytes(usage.mean(usage.keyBytes())),
                usage.valueBytes() == 0 ? "-" : Formats.bytes(usage.mean(usage.valueBytes())),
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
        return keys == 0 ? "-" : Formats.percent((double) keys / usage.keys());
    }
}
