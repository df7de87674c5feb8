package dev.seawall.internal.tracking;

import dev.seawall.SqlTracking;
import dev.seawall.internal.generation.Tag;
import dev.seawall.internal.generation.Tags;
import dev.seawall.internal.runtime.Threads;
import dev.seawall.internal.write.OpenWrites;
import dev.seawall.internal.write.TagWrite;
import dev.seawall.internal.write.UncommittedSql;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One transaction's changes. They become a write only if they have tags, so the others cost Redis nothing. */
final class SqlWrite implements SqlTracking.Write {
    private final Function<Set<String>, ? extends Collection<String>> tagsFor;
    private final Registry registry;
    private final Reports reports;
    private final SlowCommits slowCommits;
    private final LateCommits lateCommits;
    private final Tags tags;
    private final OpenWrites writes;
    private final Threads threads;
    private final UncommittedSql.Entry uncommitted;

    private Reports.@Nullable Commit commit;
    private @Nullable TagWrite write;
    private @Nullable LongMarks ifSlow;
    private boolean ended;

    SqlWrite(
            Function<Set<String>, ? extends Collection<String>> tagsFor,
            Registry registry,
            Reports reports,
            SlowCommits slowCommits,
            LateCommits lateCommits,
            Tags tags,
            OpenWrites writes,
            Threads threads) {
        this.tagsFor = tagsFor;
        this.registry = registry;
        this.reports = reports;
        this.slowCommits = slowCommits;
        this.lateCommits = lateCommits;
        this.tags = tags;
        this.writes = writes;
        this.threads = threads;
        uncommitted = writes.uncommittedSql().begin();
    }

    @Override
    public void beforeCommit(@Nullable AutoCloseable connection) {
        if (ended) {
            throw new IllegalStateException("This write has ended. Begin another.");
        }
        if (commit == null) {
            commit = reports.open();
        }
        List<Tag> due = currentTags();
        if (!due.isEmpty()) {
            mark(due, connection);
        }
    }

    private void mark(List<Tag> due, @Nullable AutoCloseable connection) {
        write(connection).mark(due);
        if (ifSlow == null) {
            ifSlow = slowCommits.begin(this::tagsOfKnownWatches);
        }
    }

    @Override
    public void expectLateCommit(SqlTracking.Sessions database) {
        lateCommits.add(this::tagsOfKnownWatches, database);
    }

    @Override
    public void end(boolean mayHaveCommitted) {
        if (ended) {
            return;
        }
        ended = true;
        try {
            List<Tag> due = mayHaveCommitted ? currentTags() : List.of();
            if (!due.isEmpty()) {
                reports.noteWriteOfTags();
                write(null).addCommitted(due);
            }
        } finally {
            finish(mayHaveCommitted);
        }
    }

    private void finish(boolean mayHaveCommitted) {
        try {
            if (ifSlow != null) {
                slowCommits.end(ifSlow);
            }
            if (write != null) {
                write.end(mayHaveCommitted);
            }
        } finally {
            uncommitted.end();
            if (commit != null) {
                reports.close(commit);
            }
        }
    }

    private Collection<String> tagsOfKnownWatches() {
        return tagsFor.apply(registry.list().names());
    }

    private List<Tag> currentTags() {
        // The view of a closed node only ages, which is no reason to refuse a write that nothing is known to depend on.
        String forUnknown = threads.isClosing() ? null : registry.tagForUnknownAfterRefresh();
        Collection<String> names = tagsOfKnownWatches();
        return names.isEmpty() && forUnknown == null
                ? List.of()
                : Stream.concat(names.stream(), Stream.ofNullable(forUnknown))
                        .distinct()
                        .map(tags::named)
                        .toList();
    }

    private TagWrite write(@Nullable AutoCloseable connection) {
        if (write == null) {
            write = new TagWrite(writes, connection);
        }
        return write;
    }
}
