package dev.seawall.spring.internal.config;

import java.util.Iterator;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads keys through an annotated method. Their leases share the work among nodes that start together. */
public record WarmUp<K>(String cacheName, Supplier<? extends Stream<? extends K>> keys, Consumer<K> read) {
    private static final Logger log = LoggerFactory.getLogger(WarmUp.class);

    public void run() {
        long done = 0;
        try (Stream<? extends K> stream = keys.get()) {
            for (Iterator<? extends K> each = stream.iterator(); each.hasNext(); done++) {
                read.accept(each.next());
            }
            log.info("Warmed cache '{}' up with {} keys", cacheName, done);
        } catch (RuntimeException failure) {
            log.warn("The warm-up of cache '{}' stopped after {} keys", cacheName, done, failure);
        }
    }
}
