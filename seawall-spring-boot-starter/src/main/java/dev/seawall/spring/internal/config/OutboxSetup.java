package dev.seawall.spring.internal.config;

import static java.util.Objects.requireNonNull;

import dev.seawall.jdbc.JdbcOutbox;
import dev.seawall.spring.SeawallProperties;
import dev.seawall.spring.internal.transaction.SpringOutbox;
import dev.seawall.spring.internal.transaction.SpringTransactions;
import javax.sql.DataSource;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.util.ClassUtils;

/** Turns the properties of the outbox into one. */
public final class OutboxSetup {
    private static final String SPRING_JDBC = "org.springframework.jdbc.datasource.ConnectionHolder";

    private OutboxSetup() {}

    public static SpringOutbox outbox(
            SeawallProperties.Outbox properties, ObjectProvider<DataSource> pools, SpringTransactions transactions) {
        DataSource bean = pools.getIfUnique();
        if (bean == null || !ClassUtils.isPresent(SPRING_JDBC, OutboxSetup.class.getClassLoader())) {
            throw new InvalidConfigurationPropertyValueException(
                    "seawall.outbox.enabled",
                    true,
                    "The outbox needs spring-jdbc and one DataSource bean, or one that is @Primary.");
        }
        // Transaction managers look through this proxy too.
        DataSource pool = bean instanceof TransactionAwareDataSourceProxy proxy
                ? requireNonNull(proxy.getTargetDataSource())
                : bean;
        JdbcOutbox.Builder builder = JdbcOutbox.builder(pool).connections(() -> transactions.connectionTo(pool));
        new Property<>("seawall.outbox.table", properties.table()).applyTo(builder::table);
        new Property<>("seawall.outbox.interval", properties.interval()).applyTo(builder::interval);
        new Property<>("seawall.outbox.create-schema", properties.createSchema()).ifTrue(builder::createSchema);
        new Property<>("seawall.outbox.cover-outages", properties.coverOutages()).ifTrue(builder::coverOutages);
        return new SpringOutbox(builder.build(), transactions);
    }
}
