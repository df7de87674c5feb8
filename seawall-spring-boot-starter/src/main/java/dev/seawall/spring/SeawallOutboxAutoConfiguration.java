package dev.seawall.spring;

import dev.seawall.Outbox;
import dev.seawall.Seawall;
import dev.seawall.spring.internal.config.OutboxSetup;
import dev.seawall.spring.internal.transaction.SpringOutbox;
import dev.seawall.spring.internal.transaction.SpringTransactions;
import javax.sql.DataSource;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.sql.init.dependency.DependsOnDatabaseInitialization;
import org.springframework.context.annotation.Bean;
import org.springframework.util.Assert;

/** Sets up an {@link Outbox} in the application's {@code DataSource}, if {@code seawall.outbox.enabled} is true. */
@AutoConfiguration(after = SeawallAutoConfiguration.class)
@ConditionalOnProperty("seawall.outbox.enabled")
@ConditionalOnBean(SpringTransactions.class)
public final class SeawallOutboxAutoConfiguration {
    SeawallOutboxAutoConfiguration() {}

    /** Its node closes it. It comes after the migrations, which may create its table. */
    @Bean(destroyMethod = "")
    @DependsOnDatabaseInitialization
    SpringOutbox seawallOutbox(
            SeawallProperties properties, ObjectProvider<DataSource> pools, SpringTransactions transactions) {
        return OutboxSetup.outbox(properties.outbox(), pools, transactions);
    }

    @Bean
    SeawallCustomizer seawallOutboxCustomizer(SpringOutbox outbox) {
        return node -> node.outbox(outbox);
    }

    /** Starts the node, so that its relay runs before its first write. */
    @Bean
    SmartInitializingSingleton seawallOutboxCheck(ObjectProvider<Seawall> nodes, SpringOutbox outbox) {
        return () -> {
            var unused = nodes.stream().toList();
            Assert.state(
                    outbox.isStarted(),
                    "seawall.outbox.enabled is set, and the application's own Seawall bean does not use the outbox."
                            + " Pass the Outbox bean to its builder.");
        };
    }
}
