package dev.seawall.spring.internal.transaction;

import java.sql.Connection;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Reports the SQL of one {@code DataSource} bean. It keeps {@code seawall-sql}, which is optional, out of this package. */
public interface SqlReporter {
    /** Is called before the bean is asked for a connection. */
    void beforeCheckout();

    /** Returns a connection that reports what runs through it. */
    Connection track(Connection connection);

    /** Returns the tracked data source if that is of exactly this class, for {@link DataSource#unwrap}. */
    @Nullable
    Object unwrap(Class<?> type);

    /** Makes the reporters. There is such a bean only if a cache tracks SQL. */
    interface Factory {
        SqlReporter reporterOf(DataSource source, String beanName);
    }
}
