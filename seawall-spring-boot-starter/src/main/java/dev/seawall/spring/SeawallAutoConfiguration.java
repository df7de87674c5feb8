package dev.seawall.spring;

import dev.seawall.Mode;
import dev.seawall.Outbox;
import dev.seawall.Seawall;
import dev.seawall.Transactions;
import dev.seawall.spring.internal.advice.CacheAdviceWiring;
import dev.seawall.spring.internal.advice.DestructionOrder;
import dev.seawall.spring.internal.advice.LockInterceptor;
import dev.seawall.spring.internal.cache.FleetCaches;
import dev.seawall.spring.internal.cache.NamedCaches;
import dev.seawall.spring.internal.cache.RollbackTracker;
import dev.seawall.spring.internal.config.AdoptionWiring;
import dev.seawall.spring.internal.config.CacheSetup;
import dev.seawall.spring.internal.config.HibernateRegions;
import dev.seawall.spring.internal.config.ManagerChoice;
import dev.seawall.spring.internal.config.NodeLifecycle;
import dev.seawall.spring.internal.config.NodeSetup;
import dev.seawall.spring.internal.config.OnSupportedBoot;
import dev.seawall.spring.internal.config.Startup;
import dev.seawall.spring.internal.config.WarmUp;
import dev.seawall.spring.internal.deletes.ConnectionWiring;
import dev.seawall.spring.internal.transaction.RequestClock;
import dev.seawall.spring.internal.transaction.SpringTransactions;
import dev.seawall.spring.internal.transaction.TransactionWiring;
import jakarta.servlet.Filter;
import java.util.List;
import java.util.Objects;
import org.springframework.aop.Advisor;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.config.NamedBeanHolder;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.cache.CacheManager;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.context.annotation.Role;
import org.springframework.core.env.Environment;

/** Sets up a {@link Seawall} node, its cache manager, and the advice for the cache annotations and {@link Locked}. */
@AutoConfiguration(
        beforeName = {
            "org.springframework.boot.autoconfigure.cache.CacheAutoConfiguration",
            "org.springframework.boot.cache.autoconfigure.CacheAutoConfiguration"
        })
@ConditionalOnProperty(name = "seawall.enabled", matchIfMissing = true)
@Conditional(OnSupportedBoot.class)
@EnableConfigurationProperties(SeawallProperties.class)
public final class SeawallAutoConfiguration {
    SeawallAutoConfiguration() {}

    /** Lazy, so that an application which does not use it does not connect to Redis. */
    @Bean
    @Lazy
    @ConditionalOnMissingBean
    Seawall seawall(
            SeawallProperties properties,
            ConfigurableApplicationContext context,
            Transactions transactions,
            ObjectProvider<SeawallCustomizer> customizers) {
        Seawall.Builder builder = NodeSetup.builder(properties, context).transactions(transactions);
        customizers.orderedStream().forEach(customizer -> customizer.customize(builder));
        return builder.build();
    }

    @Bean
    NodeLifecycle seawallLifecycle(ConfigurableApplicationContext context) {
        return new NodeLifecycle(context);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static SpringTransactions seawallSpringTransactions() {
        return new SpringTransactions();
    }

    @Bean
    static TransactionWiring seawallTransactionWiring(ObjectProvider<SpringTransactions> transactions) {
        return new TransactionWiring(transactions);
    }

    @Bean
    @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
    static Advisor seawallLockAdvisor(ConfigurableListableBeanFactory beans) {
        return new LockInterceptor(beans).advisor();
    }

    @Bean
    static DestructionOrder seawallDestructionOrder(ConfigurableListableBeanFactory beans) {
        return new DestructionOrder(beans);
    }

    @Configuration(proxyBeanMethods = false)
    static class Annotations {
        @Bean
        static ManagerChoice seawallManagerChoice(Environment environment) {
            return new ManagerChoice(environment);
        }

        @Bean
        CacheSetup seawallCacheSetup(SeawallProperties properties, ConfigurableApplicationContext context) {
            return new CacheSetup(properties, context, () -> {
                List<CacheOptions> all = context.getBeanProvider(CacheOptions.class)
                        .orderedStream()
                        .toList();
                return name -> extrasOf(name, all);
            });
        }

        @Bean
        @Role(BeanDefinition.ROLE_INFRASTRUCTURE)
        static RollbackTracker seawallRollbacks(SpringTransactions transactions) {
            return new RollbackTracker(transactions);
        }

        @Bean
        NamedCaches seawallCaches(
                ConfigurableListableBeanFactory beans,
                SpringTransactions transactions,
                RollbackTracker rollbacks,
                CacheSetup setup) {
            return new NamedCaches(() -> nodeOfManagers(beans), transactions, rollbacks, setup::definitionOf);
        }

        @Bean
        FleetCaches seawallFleetCaches(
                NamedCaches caches, CacheSetup setup, SpringTransactions transactions, ObjectProvider<Outbox> outbox) {
            return new FleetCaches(caches, setup::layoutOf, transactions, outbox::getIfUnique);
        }

        /** The managers, and the beans that use them, are destroyed before the node. */
        private static Seawall nodeOfManagers(ConfigurableListableBeanFactory beans) {
            NamedBeanHolder<Seawall> node = beans.resolveNamedBean(Seawall.class);
            for (String manager : beans.getBeanNamesForType(CacheManager.class, true, false)) {
                beans.registerDependentBean(node.getBeanName(), manager);
            }
            return node.getBeanInstance();
        }

        @Bean
        HibernateRegions seawallHibernateRegions(BeanFactory beans) {
            return new HibernateRegions(beans);
        }

        /** {@link ManagerChoice} makes it a candidate, once all conditions have been evaluated. */
        @Bean(name = ManagerChoice.OWN_NAME, autowireCandidate = false)
        SeawallCacheManager seawallCacheManager(NamedCaches caches, CacheSetup setup, HibernateRegions regions) {
            return new SeawallCacheManager(caches, setup::exists, regions);
        }

        private static CacheSetup.Extras extrasOf(String name, List<CacheOptions> all) {
            List<CacheOptions> options =
                    all.stream().filter(each -> each.cacheName().equals(name)).toList();
            return new CacheSetup.Extras(
                    options.stream().flatMap(each -> each.steps.stream()).toList(),
                    options.stream()
                            .map(each -> each.codecs)
                            .filter(Objects::nonNull)
                            .findFirst()
                            .orElse(null));
        }

        @Bean
        static CacheAdviceWiring seawallCacheAdviceWiring(BeanFactory beans) {
            return new CacheAdviceWiring(beans);
        }

        @Bean
        SmartInitializingSingleton seawallStartup(
                NamedCaches caches,
                CacheSetup setup,
                SeawallProperties properties,
                ConfigurableApplicationContext context,
                ObjectProvider<CacheOptions> options) {
            return () -> new Startup(caches, setup, properties, context)
                    .run(options.stream().map(CacheOptions::cacheName).toList());
        }

        /** A bypassed cache would keep none of what it loads. */
        @Bean
        ApplicationRunner seawallWarmUp(NamedCaches caches, ObjectProvider<CacheOptions> options) {
            return arguments -> options.orderedStream()
                    .filter(each -> caches.isInUse())
                    .flatMap(each -> each.warmUps.stream())
                    .filter(warmUp -> caches.named(warmUp.cacheName())
                                    .getNativeCache()
                                    .stats()
                                    .mode()
                            != Mode.BYPASS)
                    .forEach(WarmUp::run);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "org.springframework.data.redis.cache.RedisCache")
    static final class SpringDataRedis {
        private SpringDataRedis() {}

        @Bean
        @ConditionalOnProperty(ManagerChoice.ADOPT)
        static AdoptionWiring seawallAdoptionWiring(ConfigurableApplicationContext context) {
            return new AdoptionWiring(context);
        }

        @Bean
        @ConditionalOnProperty(name = "seawall.observe-redis-deletes", matchIfMissing = true)
        static ConnectionWiring seawallConnectionWiring(ConfigurableApplicationContext context) {
            return new ConnectionWiring(context);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = {"jakarta.servlet.Filter", "org.springframework.orm.jpa.EntityManagerHolder"})
    static class OpenEntityManagerInView {
        @Bean
        Filter seawallRequestClock(SpringTransactions transactions) {
            return new RequestClock(transactions);
        }
    }
}
