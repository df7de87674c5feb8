package dev.seawall.internal.write;

import dev.seawall.internal.generation.EntryGenerations;
import dev.seawall.internal.generation.Notice;
import dev.seawall.internal.generation.ReaderWindows;
import dev.seawall.internal.generation.Tag;
import dev.seawall.internal.generation.TagMarks;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/** The tags that a write names. Its write's lock guards it. */
final class TagChange extends Change {
    private final TagMarks marks;
    private final Duration term;
    private final Invalidator invalidator;
    private final Clock clock;
    private final AtomicInteger openTagWrites;
    private final Map<Tag, Marking> tags = new LinkedHashMap<>();
    private CompletableFuture<?> renewal = Futures.done();

    /** The latest attempt to mark a tag, which it shares with those that were sent along. */
    private record Marking(CompletableFuture<Boolean> acknowledged, long endsAt) {
        static final Marking NONE = new Marking(CompletableFuture.completedFuture(false), Clock.NEVER);

        boolean lastsUntil(long instant) {
            return acknowledged.getNow(false) && endsAt > instant;
        }
    }

    TagChange(TagMarks marks, Duration term, Invalidator invalidator, Clock clock, AtomicInteger openTagWrites) {
        this.marks = marks;
        this.term = term;
        this.invalidator = invalidator;
        this.clock = clock;
        this.openTagWrites = openTagWrites;
        openTagWrites.incrementAndGet();
        invalidator.expectWriteOfTags();
    }

    /** Adds tags that are about to change. The future fails if they are STRONG and Redis did not take the marks. */
    CompletableFuture<Void> mark(List<Tag> added) {
        long now = clock.now();
        boolean trusted = marks.areOnTrustedLinks();
        List<Tag> due = added.stream()
                .filter(tag -> !trusted || !tags.getOrDefault(tag, Marking.NONE).lastsUntil(now))
                .toList();
        return due.isEmpty()
                ? Futures.done()
                : set(due).thenAccept(acknowledged -> {
                    due.forEach(Tag::noteLocalWrite);
                    if (!acknowledged && readers().isStrong()) {
                        throw invalidator.refusal(readers());
                    }
                    accepted = true;
                });
    }

    /** Adds a tag whose change is committed already. */
    void add(Tag tag) {
        tags.putIfAbsent(tag, Marking.NONE);
        accepted = true;
    }

    @Override
    void renew() {
        if (renewal.isDone()) {
            renewal = set(all());
        }
    }

    List<Tag> all() {
        return List.copyOf(tags.keySet());
    }

    boolean covers(EntryGenerations generations) {
        return generations.hasAnyOf(tags.keySet());
    }

    @Override
    boolean isCoveredByMarks() {
        long now = clock.now();
        // The end must have ample time to arrive before the marks lapse.
        long horizon = now + term.toNanos() / 2;
        return tags.values().stream().allMatch(marking -> marking.lastsUntil(horizon))
                && marks.areOnTrustedLinks()
                && readers().catchUpTo(now - ReaderWindows.MAX_AGE.toNanos()).isDone()
                && readers().window().isZero()
                && invalidator.mayLeaveInFlight(tags.size());
    }

    @Override
    CompletableFuture<Boolean> send(boolean awaited) {
        List<Tag> ending = all();
        List<Notice> notices = marks.end(ending);
        if (awaited) {
            return invalidator.send(notices);
        }
        List<CompletableFuture<Boolean>> ends = new ArrayList<>();
        for (int i = 0; i < notices.size(); i++) {
            ends.add(invalidator.send(notices.get(i), false));
            ending.get(i).readAfter(ends.get(i));
        }
        return Futures.allTrue(ends);
    }

    @Override
    void dropLocalCopies() {
        tags.keySet().forEach(Tag::noteLocalWrite);
        openTagWrites.decrementAndGet();
    }

    @Override
    List<Notice> unmarked() {
        long now = clock.now();
        return tags.entrySet().stream()
                .filter(entry -> !entry.getValue().lastsUntil(now))
                .map(entry -> entry.getKey().notice())
                .toList();
    }

    @Override
    ReaderWindows readers() {
        return invalidator.readersOfTags();
    }

    private CompletableFuture<Boolean> set(List<Tag> some) {
        long endsAt = clock.now() + term.toNanos();
        Marking marking = new Marking(marks.set(some), endsAt);
        some.forEach(tag -> tags.put(tag, marking));
        return marking.acknowledged();
    }
}
