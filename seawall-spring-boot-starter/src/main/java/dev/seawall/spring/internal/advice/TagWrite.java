package dev.seawall.spring.internal.advice;

import dev.seawall.Seawall;
import dev.seawall.WriteScope;
import dev.seawall.spring.internal.cache.Futures;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * The tags of one {@link MethodWrite}. Those that are known before the method are part of its write. The others go after
 * that, where they cannot be refused, since the method may have committed.
 */
final class TagWrite {
    private final Seawall seawall;
    private final Set<String> inWrite = new LinkedHashSet<>();
    private final Set<String> all = new LinkedHashSet<>();

    TagWrite(Seawall seawall) {
        this.seawall = seawall;
    }

    /** Marks the tags in one round trip, unless one of them is malformed. */
    synchronized void addTo(WriteScope write, List<String> tags) {
        List<String> added = tags.stream().filter(tag -> !inWrite.contains(tag)).toList();
        if (ifWellFormed(() -> write.addTags(added))) {
            inWrite.addAll(added);
            all.addAll(added);
        } else if (added.size() > 1) {
            added.forEach(tag -> addTo(write, List.of(tag)));
        }
    }

    synchronized void addLate(Collection<String> tags) {
        all.addAll(tags);
    }

    /** Invalidates the tags that the write does not have. Inside a transaction, they join that. */
    CompletableFuture<Void> sendLate() {
        return send(snapshot(false));
    }

    CompletableFuture<Void> sendAll() {
        return send(snapshot(true));
    }

    private synchronized List<String> snapshot(boolean withThoseInWrite) {
        return all.stream()
                .filter(tag -> withThoseInWrite || !inWrite.contains(tag))
                .toList();
    }

    private CompletableFuture<Void> send(List<String> tags) {
        return Futures.attempt(() -> {
            List<CompletableFuture<Void>> sent = new ArrayList<>();
            tags.forEach(tag -> ifWellFormed(() -> sent.add(seawall.invalidateTagAsync(tag))));
            return CompletableFuture.allOf(sent.toArray(CompletableFuture<?>[]::new));
        });
    }

    /** A tag may come from users' text. No entry has one that is blank or too long, so there is nothing to evict. */
    private static boolean ifWellFormed(Runnable step) {
        try {
            step.run();
            return true;
        } catch (IllegalArgumentException noTag) {
            return false;
        }
    }
}
