package dev.seawall.spring;

import java.util.function.Supplier;
import org.springframework.cache.annotation.CacheConfig;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;

/** Annotated methods whose bodies the tests pass in. */
@CacheConfig(cacheNames = "rows")
class Rows {
    @Cacheable(key = "#id")
    public String read(Object id, Supplier<String> body) {
        return body.get();
    }

    @Cacheable(key = "#id", sync = true)
    public String readInSync(Object id, Supplier<String> body) {
        return body.get();
    }

    @Cacheable(key = "#id", unless = "#result.startsWith('private')")
    public String readUnlessPrivate(Object id, Supplier<String> body) {
        return body.get();
    }

    @CacheEvict(key = "#id")
    public void change(Object id, Runnable body) {
        body.run();
    }

    @CacheEvict(allEntries = true)
    public void changeAll(Runnable body) {
        body.run();
    }

    @CachePut(key = "#id")
    public String save(Object id, Supplier<String> body) {
        return body.get();
    }

    /** The key is the part of the value before its colon. */
    @CachePut(key = "#result.split(':')[0]")
    public String insert(Supplier<String> body) {
        return body.get();
    }
}
