package dev.seawall.internal.read;

import dev.seawall.internal.local.Copy;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Hears of reads on the thread that makes them. It must not block. */
public interface ReadListener<K, V> {
    /** A hit allocates nothing, so its loader is wrapped only on demand. {@code asSource} returns null if the read has none. */
    <L> void onLocalHit(K key, Copy<V> copy, long now, L loader, Function<L, @Nullable Source<K, V>> asSource);

    /** Returns the request to go on with. */
    Request<K> onLocalMiss(Request<K> request, Source<K, V> source);
}
