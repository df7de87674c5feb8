package dev.seawall.bench.contender;

import static java.util.Objects.requireNonNull;

import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.support.GenericApplicationContext;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Calls a {@link Catalog} through its Spring proxy. */
final class AnnotatedShop implements Shop {
    private final ConfigurableApplicationContext context;
    private final Catalog catalog;
    private final @Nullable TransactionTemplate transactions;
    private final Runnable drain;
    private final Runnable shutdown;

    AnnotatedShop(ConfigurableApplicationContext context, Runnable drain, Runnable shutdown) {
        this.context = context;
        this.drain = drain;
        this.shutdown = shutdown;
        catalog = context.getBean(Catalog.class);
        PlatformTransactionManager manager =
                context.getBeanProvider(PlatformTransactionManager.class).getIfAvailable();
        transactions = manager == null ? null : new TransactionTemplate(manager);
    }

    /** With Spring's own caching advice. */
    static Shop on(
            CacheManager manager,
            Source<Product> source,
            @Nullable DataSource database,
            Runnable drain,
            Runnable shutdown) {
        var context = new AnnotationConfigApplicationContext();
        context.register(Caching.class);
        context.registerBean(CacheManager.class, () -> manager);
        addBeans(context, source, database);
        context.refresh();
        return new AnnotatedShop(context, drain, shutdown);
    }

    static void addBeans(GenericApplicationContext context, Source<Product> source, @Nullable DataSource database) {
        context.registerBean(Catalog.class, () -> new Catalog(source));
        if (database != null) {
            // The wrapper keeps Spring from closing a pool that others share.
            context.registerBean(DataSource.class, () -> new DelegatingDataSource(database));
            context.registerBean(
                    PlatformTransactionManager.class,
                    () -> new JdbcTransactionManager(context.getBean(DataSource.class)));
        }
    }

    @Override
    public Product get(Long key) {
        return catalog.product(key);
    }

    @Override
    public Product getOffer(Long key) {
        return catalog.offer(key, "DE", 2);
    }

    @Override
    public Product getInTransaction(Long key) {
        return requireNonNull(
                requireNonNull(transactions, "This shop has no database").execute(status -> get(key)));
    }

    @Override
    public void put(Product product) {
        catalog.save(product);
    }

    @Override
    public void write(Long key, Runnable change) {
        catalog.change(key, change);
    }

    @Override
    public void finishBackgroundWork() {
        drain.run();
    }

    @Override
    public void close() {
        context.close();
        shutdown.run();
    }

    @EnableCaching
    static class Caching {}
}
