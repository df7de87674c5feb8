package dev.seawall.cli.entry;

import dev.seawall.Mode;
import dev.seawall.cli.session.Session;
import dev.seawall.internal.admin.Admin;
import dev.seawall.internal.admin.Namespace;
import dev.seawall.internal.admin.StoredEntry;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;

/** Works out what a read of one key would find in Redis. It writes nothing. */
public final class Inspector {
    private final Session session;
    private final String cache;
    private final List<String> tags;

    public Inspector(Session session, String cache, List<String> tags) {
        this.session = session;
        this.cache = cache;
        this.tags = tags;
    }

    public Inspection inspect(String key) {
        Mode mode = session.requireCache(cache)
                .orStricter(session.namespace().modes().fleet());
        List<Inspection.Key> readings = KeyTexts.of(session.namespace().keyPrefixOf(cache), key).stream()
                .map(text -> describe(text, Admin.await(session.namespace().describe(cache, text))))
                .toList();
        List<Inspection.Key> inRedis = readings.stream()
                .filter(reading -> reading.storedBytes() != null)
                .toList();
        if (!inRedis.isEmpty()) {
            return new Inspection(cache, mode, inRedis);
        }
        // A filter hides the key only if it rejects every reading.
        return new Inspection(
                cache,
                mode,
                List.of(readings.stream()
                        .filter(reading -> reading.state() != Inspection.State.FILTERED)
                        .findFirst()
                        .orElse(readings.get(0))));
    }

    private Inspection.Key describe(String text, StoredEntry stored) {
        Optional<Namespace.Generation> generation = session.namespace().generationOf(cache, tags);
        IntPredicate isCurrent =
                id -> generation.filter(known -> known.id() == id).isPresent();
        // Without its tags, a tagged entry cannot be told from one that was cleared.
        boolean doubtful = tags.isEmpty() && session.usesTags();
        List<Inspection.Value> values = stored.values().stream()
                .map(value -> new Inspection.Value(
                        stateOf(value, stored.now(), isCurrent.test(value.generation()), doubtful),
                        value.deadline() - stored.now(),
                        value.bytes(),
                        value.compressed(),
                        value.isProvisional(),
                        value.tags().stream().filter(tag -> !SqlTags.isSql(tag)).toList(),
                        SqlTags.dependenciesIn(value.tags())))
                .toList();
        Integer lease = stored.leaseGeneration();
        boolean loading = lease != null && (doubtful || isCurrent.test(lease));
        Inspection.State state = stateOf(text, stored, values, loading);
        long storedAfter = generation
                .map(known -> Math.max(stored.lastWrite(), known.since()))
                .orElse(0L);
        boolean exists = stored.kind() != StoredEntry.Kind.NOTHING;
        return new Inspection.Key(
                session.namespace().keyPrefixOf(cache) + text,
                state,
                loading,
                stored.marks(),
                stored.lastWrite() > 0 && stored.marks() == 0 ? stored.now() - stored.lastWrite() : null,
                state.isCurrent() ? stored.now() - storedAfter : null,
                exists ? stored.ttlMillis() : null,
                exists ? stored.bytes() : null,
                values);
    }

    private Inspection.State stateOf(StoredEntry.Value value, long now, boolean current, boolean doubtful) {
        if (value.deadline() <= now) {
            return Inspection.State.EXPIRED;
        } else if (!session.namespace().hasCurrentTags(value)) {
            return Inspection.State.CLEARED;
        } else if (!current) {
            return doubtful ? Inspection.State.TAGGED_OR_CLEARED : Inspection.State.CLEARED;
        }
        return value.bytes() == 0 ? Inspection.State.ABSENT : Inspection.State.VALUE;
    }

    private Inspection.State stateOf(String text, StoredEntry stored, List<Inspection.Value> values, boolean loading) {
        List<Inspection.State> states =
                new ArrayList<>(values.stream().map(Inspection.Value::state).toList());
        if (stored.marks() > 0) {
            states.add(Inspection.State.BEING_WRITTEN);
        }
        if (loading) {
            states.add(Inspection.State.BEING_LOADED);
        }
        if (stored.kind() == StoredEntry.Kind.FOREIGN) {
            states.add(Inspection.State.FOREIGN);
        }
        states.add(
                session.namespace().filterRejects(cache, text)
                        ? Inspection.State.FILTERED
                        : Inspection.State.NOT_CACHED);
        return Collections.min(states);
    }
}
