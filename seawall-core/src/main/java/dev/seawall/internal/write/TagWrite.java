package dev.seawall.internal.write;

import dev.seawall.internal.generation.Tag;
import dev.seawall.internal.runtime.Futures;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A write of tags that joins no other, for a caller who sees the commit itself. Its methods block. */
public final class TagWrite {
    private final Write write;
    private final Set<Tag> named = new HashSet<>();

    /** The outbox may store its rows through the connection. */
    public TagWrite(OpenWrites open, @Nullable AutoCloseable connection) {
        write = open.begin(connection);
    }

    /** Marks tags that are about to change, in one round trip. */
    public void mark(List<Tag> tags) {
        List<Tag> added = tags.stream().filter(tag -> !named.contains(tag)).toList();
        Futures.join(write.markTags(added, null));
        named.addAll(added);
    }

    /** Adds tags whose change is committed already. */
    public void addCommitted(List<Tag> tags) {
        tags.stream().filter(named::add).forEach(tag -> Futures.join(write.addTag(tag)));
    }

    public void end(boolean mayHaveCommitted) {
        Futures.join(write.release(mayHaveCommitted));
    }
}
