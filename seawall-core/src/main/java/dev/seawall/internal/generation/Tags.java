package dev.seawall.internal.generation;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.seawall.internal.redis.Keyspace;
import dev.seawall.internal.redis.Redis;
import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Tokens;
import java.util.concurrent.Executor;

/** The tags that this node has a use for. Each has one object, so that a local write reaches all who read under it. */
public final class Tags {
    final Redis redis;
    final Clock clock;
    final Tokens tokens;

    private final Keyspace keyspace;
    private final Cache<String, Tag> inUse;

    public Tags(Redis redis, Keyspace keyspace, Clock clock, Tokens tokens, Executor sweeper) {
        this.redis = redis;
        this.keyspace = keyspace;
        this.clock = clock;
        this.tokens = tokens;
        inUse = Caffeine.newBuilder().weakValues().executor(sweeper).build();
    }

    /** Throws {@link IllegalArgumentException} if the name is not one. */
    public Tag named(String name) {
        String key = keyspace.tag(name);
        return inUse.get(key, absent -> new Tag(this, name, key));
    }

    /** Returns whether a write of the tag could be sent to Redis now. */
    public boolean reaches(Tag tag) {
        return redis.reaches(tag.key());
    }
}
