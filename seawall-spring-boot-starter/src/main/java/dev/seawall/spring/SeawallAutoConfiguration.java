package dev.seawall.spring;

import dev.seawall.Mode;
import dev.seawall.Seawall;
import dev.seawall.Transactions;
import dev.seawall.spring.internal.advice.CacheAdviceWiring;
import dev.seawall.spring.internal.advice.DestructionOrder;
import dev.seawall.spring.internal.advice.LockInterceptor;
import dev.seawall.spring.internal.cache.NamedCache;
import dev.seawall.spring.internal.cache.RollbackTracker;
import dev.seawall.spring.internal.config.CacheSetup;
import dev.seawall.spring.internal.config.NodeLifecycle;
import dev.seawall.spring.internal.config.NodeSetup;
import dev.seawall.spring.internal.config.OnSupportedBoot;
import dev.seawall.spring.internal.config.Startup;
import dev.seawall.spring.internal.config.WarmUp;
import dev.seawall.spring.internal.transaction.RequestClock;
import dev.seawall.spring.internal.transaction.SpringTransactions;
import dev.seawall.spring.internal.transaction.TransactionWiring;
import jakarta.servlet.Filter;
import java.util.List;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.aop.Advisor;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.BeanDefinition;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.cache.CacheManager;
import org.springframework.cache.interceptor.CacheAspectSupport;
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
    private static final Logger log = LoggerFactory.getLogger(SeawallAutoConfiguration.class);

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

    @Bean
    SmartInitializingSingleton seawallBackOffNotice(ListableBeanFactory beans) {
        return () -> {
            if (beans.getBeanNamesForType(SeawallCacheManager.class).length == 0) {
                log.info("Seawall does not serve the cache annotations: {}.", whyNoCaching(beans));
            }
        };
    }

    private static String whyNoCaching(ListableBeanFactory beans) {
        if (beans.getBeanNamesForType(CacheAspectSupport.class).length == 0) {
            return "the application has no @EnableCaching";
        }
        String type = beans.getBean(Environment.class).getProperty("spring.cache.type", "redis");
        if (!type.equalsIgnoreCase("redis")) {
            return "spring.cache.type is " + type;
        }
        return "the application has its own CacheManager " + List.of(beans.getBeanNamesForType(CacheManager.class));
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnBean(CacheAspectSupport.class)
    @ConditionalOnMissingBean(CacheManager.class)
    @ConditionalOnProperty(name = "spring.cache.type", havingValue = "redis", matchIfMissing = true)
    static class Annotations {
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
        SeawallCacheManager cacheManager(
                Seawall seawall, SpringTransactions transactions, RollbackTracker rollbacks, CacheSetup setup) {
            return new SeawallCacheManager(
                    name -> new NamedCache(
                            name, seawall, transactions, rollbacks, () -> setup.definitionOf(seawall, name)),
                    setup::exists);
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
                SeawallCacheManager manager,
                CacheSetup setup,
                SeawallProperties properties,
                ConfigurableApplicationContext context,
                ObjectProvider<CacheOptions> options) {
            return () -> new Startup(manager::named, setup, properties, context)
                    .run(options.stream().map(CacheOptions::cacheName).toList());
        }

        /** A bypassed cache would keep none of what it loads. */
        @Bean
        ApplicationRunner seawallWarmUp(SeawallCacheManager manager, ObjectProvider<CacheOptions> options) {
            return arguments -> options.orderedStream()
                    .flatMap(each -> each.warmUps.stream())
                    .filter(warmUp -> manager.stats(warmUp.cacheName()).mode() != Mode.BYPASS)
                    .forEach(WarmUp::run);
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
