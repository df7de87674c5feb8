package dev.seawall.spring.tracking;

import static org.awaitility.Awaitility.await;

import dev.seawall.spring.Node;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.springframework.cache.annotation.Cacheable;

/** Cached methods that run what a test gives them. */
class Reads {
    @Cacheable(cacheNames = "texts", key = "#key")
    public String text(Object key, Supplier<String> loader) {
        return loader.get();
    }

    @Cacheable(cacheNames = "texts", key = "#key")
    public CompletableFuture<String> later(Object key, Supplier<CompletableFuture<String>> loader) {
        return loader.get();
    }

    @Cacheable(cacheNames = "coded", key = "#key")
    public Clinic.Owner withOwnCodec(Object key, Supplier<Clinic.Owner> loader) {
        return loader.get();
    }

    static String read(Node node, Object key, Supplier<String> loader) {
        return node.bean(Reads.class).text(key, loader);
    }

    static boolean isHit(Node node, Object key, Supplier<String> loader) {
        AtomicInteger loads = new AtomicInteger();
        read(node, key, () -> {
            loads.incrementAndGet();
            return loader.get();
        });
        return loads.get() == 0;
    }

    /** The first entry of a table is stored only once every node watches that. */
    static String awaitHit(Node node, Object key, Supplier<String> loader) {
        await().pollInSameThread().until(() -> isHit(node, key, loader));
        return read(node, key, loader);
    }
}
