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

    /** If its cause is not committed yet, a tag is refused as a mark would be. */
    void add(Tag tag, boolean committed) {
        if (!committed) {
            invalidator.ensureReachable(readers(), tag.notice());
        }
        tags.add(tag);
        accepted = true;
    }

    boolean covers(EntryGenerations generations) {
        return generations.hasAnyOf(tags);
    }

    @Override
    CompletableFuture<Boolean> invalidate() {
        return invalidator.send(unmarked()).whenComplete((acknowledged, failure) -> {
            tags.forEach(Tag::noteLocalWrite);
            openTagWrites.decrementAndGet();
        });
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
