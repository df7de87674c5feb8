package dev.seawall.internal.cache;

import dev.seawall.KeyVariant;
import dev.seawall.internal.codec.key.KeyFormat;
import dev.seawall.internal.generation.EntryGenerations;
import dev.seawall.internal.generation.Tags;
import dev.seawall.internal.redis.Keyspace;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Gives one cache's keys their names, and the generations that their entries depend on. */
public final class CacheKeys<K> {
    private static final int MAX_TAGS = 32;

    /** Makes a value that was stored without its dependencies a miss. */
    private static final int TRACKED_SHAPE = 0x53514C31;

    /** Any number would do. It is part of the stored shape, so it must not change. */
    private static final int WITH_VALUE_TAGS = 0x74616773;

    private final String cache;
    private final String prefix;
    private final KeyFormat<K> format;
    private final int shape;
    private final @Nullable Function<? super K, ? extends Collection<String>> tagsOfKey;
    private final Tags tags;
    private final CacheGroup group;
    private final EntryGenerations untagged;

    public CacheKeys(
            CacheSettings<K, ?> settings,
            KeyFormat<K> format,
            int valueShape,
            Keyspace keyspace,
            Tags tags,
            CacheGroup group) {
        this.format = format;
        this.tags = tags;
        this.group = group;
        cache = settings.name();
        prefix = keyspace.prefixOf(cache);
        shape = 31 * format.shape()
                + valueShape
                + (settings.requiresValueTags() ? WITH_VALUE_TAGS : 0)
                + (settings.tracksSql() ? TRACKED_SHAPE : 0);
        tagsOfKey = settings.tags();
        untagged = new EntryGenerations(group.generation(), List.of());
        format.reportShapesTo(group.generation().keyShapes()::declare);
    }

    /** Returns what stands for the key in this process, or throws {@link IllegalArgumentException}. */
    public Object identityOf(K key) {
        return format.identity(key);
    }

    /** Returns the names of a key, or throws {@link IllegalArgumentException}. */
    public Address addressOf(K key) {
        Object identity = format.identity(key);
        // The text of a variant also declares its classes.
        String text = key instanceof KeyVariant ? format.text(key) : format.textOfIdentity(identity);
        return new Address(identity, text, prefix + text, key instanceof KeyVariant variant ? variant.digest() : "");
    }

    public void declarePrefix(String keyPrefix) {
        group.generation().keyShapes().declarePrefix(keyPrefix);
    }

    public String textOf(K key) {
        return format.text(key);
    }

    public String textOfIdentity(Object identity) {
        return format.textOfIdentity(identity);
    }

    public String redisKeyOfIdentity(Object identity) {
        return prefix + format.textOfIdentity(identity);
    }

    /** Calls the application's function for the key's tags. */
    public EntryGenerations generationsOf(K key) {
        EntryGenerations tagged = tagsOf(key);
        return key instanceof KeyVariant variant
                ? tagged.ofVariant(variant.digest().hashCode(), group.writesOfVariants(identityOf(key)))
                : tagged;
    }

    /** Returns the fingerprint of the key and value types, and of the key's tags. An entry that carries another is a miss. */
    public int shapeWith(EntryGenerations generations) {
        return shape + generations.fingerprint();
    }

    /** Returns the fingerprint of the key type alone. */
    public int keyShape() {
        return format.shape();
    }

    int shape() {
        return shape;
    }

    private EntryGenerations tagsOf(K key) {
        if (tagsOfKey == null) {
            return untagged;
        }
        Collection<String> names = tagsOfKey.apply(key);
        if (names == null || names.size() > MAX_TAGS) {
            throw new IllegalArgumentException("The tags function of cache '" + cache + "' returned "
                    + (names == null ? "null" : names.size() + " tags") + ". Return from 0 to " + MAX_TAGS + " tags.");
        }
        return new EntryGenerations(
                group.generation(), names.stream().distinct().map(tags::named).toList());
    }
}
