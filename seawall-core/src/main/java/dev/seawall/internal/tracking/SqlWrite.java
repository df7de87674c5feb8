package dev.seawall.internal.tracking;

import dev.seawall.SqlTracking;
import dev.seawall.internal.generation.Tag;
import dev.seawall.internal.generation.Tags;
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
    private final Tags tags;
    private final OpenWrites writes;
    private final UncommittedSql.Entry uncommitted;

    private Reports.@Nullable Commit commit;
    private @Nullable TagWrite write;
    private boolean ended;

    SqlWrite(
            Function<Set<String>, ? extends Collection<String>> tagsFor,
            Registry registry,
            Reports reports,
            Tags tags,
            OpenWrites writes) {
        this.tagsFor = tagsFor;
        this.registry = registry;
        this.reports = reports;
        this.tags = tags;
        this.writes = writes;
        uncommitted = writes.uncommittedSql().begin();
    }

    @Override
    public void beforeCommit(boolean isCurrentTransaction) {
        if (ended) {
            throw new IllegalStateException("This write has ended. Begin another.");
        }
        if (commit == null) {
            commit = reports.open();
        }
        List<Tag> due = currentTags();
        if (!due.isEmpty()) {
            write(isCurrentTransaction).mark(due);
        }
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
                write(false).addCommitted(due);
            }
        } finally {
            finish(mayHaveCommitted);
        }
    }

    private void finish(boolean mayHaveCommitted) {
        try {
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

    private List<Tag> currentTags() {
        String forUnknown = registry.tagForUnknownAfterRefresh();
        Collection<String> names = tagsFor.apply(registry.list().names());
        return names.isEmpty() && forUnknown == null
                ? List.of()
                : Stream.concat(names.stream(), Stream.ofNullable(forUnknown))
                        .distinct()
                        .map(tags::named)
                        .toList();
    }

    private TagWrite write(boolean isCurrentTransaction) {
        if (write == null) {
            write = new TagWrite(writes, isCurrentTransaction);
        }
        return write;
    }
}
