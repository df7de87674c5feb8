package dev.seawall.internal.cache;

import dev.seawall.internal.codec.value.UncacheableValueException;
import dev.seawall.internal.codec.value.UndecodableValueException;
import dev.seawall.internal.codec.value.ValueFormat;
import dev.seawall.internal.local.Content;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** Turns one cache's values into payloads for Redis and content for local copies, and back. */
public final class Contents<V> {
    private static final Logger log = LoggerFactory.getLogger(Contents.class);
    private static final byte[] NO_SUCH_ROW = {};

    private final ValueFormat<V> format;
    private final CacheSettings<?, V> settings;
    private final Counters counters;
    private final AtomicBoolean warnedOfUncacheable = new AtomicBoolean();

    /** A loaded value in both its forms. */
    public static final class Encoded<V> {
        private final Content<V> content;
        private final Supplier<byte[]> payload;

        private Encoded(Content<V> content, Supplier<byte[]> payload) {
            this.content = content;
            this.payload = payload;
        }

        public Content<V> content() {
            return content;
        }

        /** Compresses, which only a value that goes to Redis needs. */
        public byte[] payloadFor(Address key) {
            return key.seal(payload.get());
        }
    }

    /** A stored value, with an instance for the caller who read it. */
    public record Decoded<V>(Content<V> content, @Nullable V value) {}

    public Contents(CacheSettings<?, V> settings, ValueFormat<V> format, Counters counters) {
        this.settings = settings;
        this.format = format;
        this.counters = counters;
    }

    public boolean isShareable(V value) {
        return settings.shareValues() || format.shareable(value);
    }

    /** Returns null for a value that cannot be cached. It counts that, and tells the listener or else warns of the first. */
    public @Nullable Encoded<V> encodeIfCacheable(@Nullable V value) {
        try {
            return encode(value);
        } catch (UncacheableValueException reason) {
            counters.count(Counter.UNCACHEABLE_VALUES);
            if (settings.onUncacheable() != null) {
                settings.onUncacheable().accept(reason.report());
            } else {
                log.atLevel(warnedOfUncacheable.getAndSet(true) ? Level.DEBUG : Level.WARN)
                        .addArgument(settings.name())
                        .addArgument(() -> reason.report().path())
                        .addArgument(reason::getMessage)
                        .log("A value of cache '{}' is returned and not cached, because of {}. {}");
            }
            return null;
        }
    }

    /** Throws what {@link ValueFormat#encode} throws. */
    public Encoded<V> encode(@Nullable V value) {
        if (value == null) {
            return new Encoded<>(Content.absent(), () -> NO_SUCH_ROW);
        }
        byte[] plain = format.encode(value);
        return new Encoded<>(contentOf(value, plain), () -> format.pack(plain));
    }

    /** Throws {@link UndecodableValueException} if the payload is not a value of this cache. */
    public Decoded<V> decode(Address key, ByteBuffer stored) {
        ByteBuffer payload = key.open(stored);
        if (payload == null) {
            throw new UndecodableValueException("it is that of another key with the same text");
        }
        if (!payload.hasRemaining()) {
            return new Decoded<>(Content.absent(), null);
        }
        @SuppressWarnings("ByteBufferBackingArray") // Entry slices the array that it was given.
        byte[] plain = format.unpack(payload.array(), payload.arrayOffset(), payload.remaining());
        V value = format.decode(plain);
        return new Decoded<>(contentOf(value, plain), value);
    }

    /** Throws what {@link ValueFormat#checkTypeOf} throws. */
    public void checkTypeOf(@Nullable V value) {
        if (value != null) {
            format.checkTypeOf(value);
        }
    }

    /** Throws what {@link ValueFormat#holdSameData} throws. */
    public boolean holdSameData(V one, V other) {
        return format.holdSameData(one, other);
    }

    private Content<V> contentOf(V value, byte[] plain) {
        if (isShareable(value)) {
            return Content.shared(value, plain.length);
        }
        return Content.copied(format.copierOf(plain));
    }
}
