package dev.seawall.internal.generation;

import dev.seawall.internal.redis.Link;
import dev.seawall.internal.redis.Reply;
import dev.seawall.internal.runtime.Futures;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The marks that one write leaves on its tags, and their ends. Each step is one command a tag, and one for the log.
 *
 * <p>No other node accepts what was loaded under a marked tag, and a mark that lapses counts as a write. So nothing stays
 * stale if the writer dies after its commit.
 */
public final class TagMarks {
    private final Tags all;
    private final String token;
    private final Duration term;
    private final Set<Link> links = ConcurrentHashMap.newKeySet();
    private volatile boolean ending;

    public TagMarks(Tags all, Duration term) {
        this.all = all;
        token = all.tokens.nextText();
        this.term = term;
    }

    /** Marks tags, or renews their marks, and completes with whether Redis acknowledged them all. */
    public CompletableFuture<Boolean> set(List<Tag> tags) {
        CompletableFuture<Boolean> logged = acknowledged(all.log.mark(tags, token, term));
        // The later windows must not mark a tag after its end.
        return Futures.inWindows(
                        tags,
                        tag -> ending ? CompletableFuture.completedFuture(false) : acknowledged(tag.mark(token, term)))
                .thenCombine(logged, Boolean::logicalAnd);
    }

    /** Returns whether the servers that took the marks are still those in use. */
    public boolean areOnTrustedLinks() {
        return links.stream().allMatch(Link::isTrusted);
    }

    /** Logs the write, and returns the invalidations that end it. */
    public List<Notice> end(List<Tag> tags) {
        ending = true;
        CompletableFuture<Reply> logged = all.log.write(tags, token);
        return tags.stream().map(tag -> tag.notice(token, logged)).toList();
    }

    private CompletableFuture<Boolean> acknowledged(CompletableFuture<Reply> mark) {
        return mark.handle((reply, failure) -> {
            if (failure == null) {
                links.add(reply.link());
            }
            return failure == null;
        });
    }
}
