package dev.seawall.spring.database;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.seawall.spring.Locked;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.springframework.cache.annotation.CacheConfig;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.transaction.annotation.Isolation;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.interceptor.TransactionAspectSupport;

/** A service, as applications write them. */
@CacheConfig(cacheNames = "products")
class Products {
    private final Table table;
    private final AtomicInteger loads = new AtomicInteger();

    Products(Table table) {
        this.table = table;
    }

    public int loads() {
        return loads.get();
    }

    @Cacheable
    public String name(long id) {
        loads.incrementAndGet();
        return table.name(id);
    }

    @Cacheable(key = "#id")
    @Transactional(readOnly = true)
    public String nameInTransaction(long id, UnaryOperator<String> afterRead) {
        loads.incrementAndGet();
        return afterRead.apply(table.name(id));
    }

    @Cacheable(key = "#id")
    @Transactional
    public String tryOut(long id, String name) {
        table.rename(id, name);
        TransactionAspectSupport.currentTransactionStatus().setRollbackOnly();
        return name;
    }

    @CacheEvict(key = "#id")
    @Transactional
    public void rename(long id, String name, Runnable beforeCommit) {
        table.rename(id, name);
        beforeCommit.run();
    }

    @CacheEvict(key = "#id")
    @Transactional
    public void change(long id, Runnable body) {
        body.run();
    }

    @CacheEvict(key = "#id")
    @Transactional(propagation = Propagation.REQUIRES_NEW)
    public void renameApart(long id, String name, Runnable beforeCommit) {
        table.rename(id, name);
        beforeCommit.run();
    }

    @CachePut(key = "#id")
    @Transactional
    public String save(long id, String name, Runnable beforeCommit) {
        table.rename(id, name);
        beforeCommit.run();
        return name;
    }

    @CacheEvict(key = "#id")
    @Transactional
    public CompletableFuture<Void> renameAtOnceAndSaySoLater(long id, String name) {
        table.rename(id, name);
        return completedFuture(null);
    }

    @CacheEvict(cacheNames = "strong", key = "#id")
    @Transactional
    public void renameStrongly(long id, String name, Runnable beforeCommit) {
        table.rename(id, name);
        beforeCommit.run();
    }

    @Locked(key = "'product:' + #id")
    @Transactional
    public void append(long id, String suffix) {
        table.rename(id, table.name(id) + suffix);
    }

    @Cacheable
    @Transactional(readOnly = true, isolation = Isolation.READ_UNCOMMITTED)
    public String dirtyName(long id) {
        return table.name(id);
    }

    @Cacheable
    public CompletableFuture<String> nameLater(long id) {
        return completedFuture(table.name(id));
    }

    @CacheEvict(allEntries = true)
    @Transactional(propagation = Propagation.REQUIRES_NEW)
    public void importAll(Runnable body) {
        body.run();
    }

    @CachePut
    public CompletableFuture<String> reloadLater(long id) {
        return completedFuture(table.name(id));
    }

    /** A layer above, whose methods have the same names. */
    static class Facade {
        @Transactional
        public void importAll(Runnable body) {
            body.run();
        }
    }
}
