package dev.seawall.internal.write;

import dev.seawall.internal.generation.EntryGenerations;
import dev.seawall.internal.generation.Notice;
import dev.seawall.internal.generation.ReaderWindows;
import dev.seawall.internal.generation.Tag;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/** The tags that a write names. Its write's lock guards it. */
final class TagChange extends Change {
    private final Invalidator invalidator;
    private final AtomicInteger openTagWrites;
    private final Set<Tag> tags = new LinkedHashSet<>();

    TagChange(Invalidator invalidator, AtomicInteger openTagWrites) {
        this.invalidator = invalidator;
        this.openTagWrites = openTagWrites;
        openTagWrites.incrementAndGet();
    }

    /** Before the commit, a STRONG tag can be refused. */
    void add(Tag tag, boolean committed) {
        if (!committed) {
            invalidator.ensureReachable(readers(), tag.notice());
        }
        tags.add(tag);
        accepted = true;
    }

    List<Tag> all() {
        return List.copyOf(tags);
    }

    boolean covers(EntryGenerations generations) {
        return generations.hasAnyOf(tags);
    }

    @Override
    boolean isCoveredByMarks() {
        return false;
    }

    @Override
    CompletableFuture<Boolean> send(boolean awaited) {
        return invalidator.send(unmarked());
    }

    @Override
    void dropLocalCopies() {
        tags.forEach(Tag::noteLocalWrite);
        openTagWrites.decrementAndGet();
    }

    @Override
    List<Notice> unmarked() {
        return tags.stream().map(Tag::notice).toList();
    }

    @Override
    ReaderWindows readers() {
        return invalidator.readersOfTags();
    }
}
