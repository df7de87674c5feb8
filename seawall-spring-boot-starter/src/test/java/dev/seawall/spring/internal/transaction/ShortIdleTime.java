package dev.seawall.spring.internal.transaction;

import dev.seawall.Transactions;
import java.time.Duration;
import org.springframework.context.ApplicationContext;

/** Until it is closed, an application's connections count as idle, and their views as old, after one second. */
public final class ShortIdleTime implements AutoCloseable {
    public static final Duration LENGTH = Duration.ofSeconds(1);

    private final ViewAges ages;
    private final Duration usual;

    public ShortIdleTime(ApplicationContext application) {
        ages = ((SpringTransactions) application.getBean(Transactions.class)).ages();
        usual = ages.longAge;
        ages.longAge = LENGTH;
    }

    @Override
    public void close() {
        ages.longAge = usual;
    }
}
