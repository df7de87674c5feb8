package dev.seawall.cli.entry;

import dev.seawall.Invalidation;
import dev.seawall.cli.output.CommandException;
import dev.seawall.cli.output.Exit;
import dev.seawall.cli.session.Session;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Invalidates as a node would, with the same tombstones and the same adds to key filters. */
public final class Invalidator {
    private static final int BATCH = 1000;

    private final Session session;

    public Invalidator(Session session) {
        this.session = session;
    }

    /** Takes each key as its parts. */
    public Invalidated keys(String cache, List<List<String>> keys) throws InterruptedException {
        session.requireCache(cache);
        String prefix = session.namespace().keyPrefixOf(cache);
        List<List<String>> distinct = keys.stream().distinct().toList();
        LeadingZeros zeros = LeadingZeros.in(distinct, text -> holdsValue(cache, List.of(text)));
        long found = 0;
        for (int first = 0; first < distinct.size(); first += BATCH) {
            List<List<String>> batch = distinct.subList(first, Math.min(distinct.size(), first + BATCH)).stream()
                    .map(key -> Stream.concat(KeyTexts.of(prefix, key).stream(), zeros.textsOf(key))
                            .distinct()
                            .toList())
                    .toList();
            List<CompletableFuture<Boolean>> held =
                    batch.stream().map(texts -> holdsValue(cache, texts)).toList();
            found += held.stream().filter(CompletableFuture::join).count();
            session.deliver(batch.stream()
                    .flatMap(List::stream)
                    .map(text -> Invalidation.ofKey(cache, text))
                    .toList());
        }
        return new Invalidated(cache, null, null, (long) distinct.size(), found, session.settle(Set.of(cache)));
    }

    public Invalidated cache(String cache) throws InterruptedException {
        session.requireCache(cache);
        session.deliver(List.of(Invalidation.ofCache(cache)));
        return new Invalidated(cache, null, null, null, null, session.settle(Set.of(cache)));
    }

    public Invalidated tag(String tag) throws InterruptedException {
        boolean known = session.namespace().hasTag(tag);
        session.deliver(List.of(Invalidation.ofTag(tag)));
        return new Invalidated(null, tag, null, null, known ? 1L : 0L, session.settle(Set.of(Session.TAGS)));
    }

    /** Invalidates what tracked caches have read from the tables, as a write of unknown rows would. */
    public Invalidated tables(List<String> names) throws InterruptedException {
        Set<String> watches = session.namespace().watches();
        List<SqlTags.Table> known = watches.stream()
                .flatMap(watch -> SqlTags.tableOf(watch).stream())
                .distinct()
                .sorted(Comparator.comparing(SqlTags.Table::toString))
                .toList();
        for (String name : names) {
            if (known.stream().noneMatch(table -> table.isNamed(name))) {
                throw new CommandException(
                        Exit.NO_SUCH_NAME,
                        "No tracked cache depends on a table '" + name + "', so nothing was invalidated. "
                                + (known.isEmpty()
                                        ? "None depends on any."
                                        : "They depend on: " + String.join(", ", namesOf(known)) + "."));
            }
        }
        List<SqlTags.Table> tables = known.stream()
                .filter(table -> names.stream().anyMatch(table::isNamed))
                .toList();
        session.deliver(SqlTags.covering(tables, watches).stream()
                .map(Invalidation::ofTag)
                .toList());
        return new Invalidated(null, null, namesOf(tables), null, null, session.settle(Set.of(Session.TAGS)));
    }

    private static List<String> namesOf(List<SqlTags.Table> tables) {
        return tables.stream().map(SqlTags.Table::toString).distinct().toList();
    }

    /** A key that cannot be read must not keep the others from being invalidated. */
    private CompletableFuture<Boolean> holdsValue(String cache, List<String> texts) {
        return texts.stream()
                .map(text -> session.namespace()
                        .describe(cache, text)
                        .handle((stored, failure) ->
                                failure == null && !stored.values().isEmpty()))
                .reduce(
                        CompletableFuture.completedFuture(false),
                        (one, other) -> one.thenCombine(other, Boolean::logicalOr));
    }
}
