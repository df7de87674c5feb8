package dev.seawall.spring.internal.config;

import dev.seawall.Seawall;
import dev.seawall.spring.CacheTtl;
import dev.seawall.spring.SeawallCacheManager;
import dev.seawall.spring.SeawallProperties;
import dev.seawall.spring.internal.advice.SeawallInterceptor;
import dev.seawall.spring.internal.cache.NamedCache;
import dev.seawall.spring.internal.cache.NamedCaches;
import dev.seawall.spring.internal.cache.ValueType;
import dev.seawall.spring.internal.transaction.SpringTransactions;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.aop.Advisor;
import org.springframework.aop.framework.Advised;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.CachingConfigurer;
import org.springframework.cache.interceptor.AbstractCacheResolver;
import org.springframework.cache.interceptor.BeanFactoryCacheOperationSourceAdvisor;
import org.springframework.cache.interceptor.CacheAspectSupport;
import org.springframework.cache.interceptor.CacheResolver;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;

/** Builds the caches that are known when the application starts, so that a bad setting stops it then. */
public final class Startup {
    private static final Logger log = LoggerFactory.getLogger(Startup.class);

    private final NamedCaches caches;
    private final CacheSetup setup;
    private final SeawallProperties properties;
    private final ConfigurableApplicationContext context;

    public Startup(
            NamedCaches caches,
            CacheSetup setup,
            SeawallProperties properties,
            ConfigurableApplicationContext context) {
        this.caches = caches;
        this.setup = setup;
        this.properties = properties;
        this.context = context;
    }

    /** Takes the names that the application has {@code CacheOptions} for. */
    public void run(List<String> configured) {
        ConfigurableListableBeanFactory beans = context.getBeanFactory();
        boolean serves = ManagerChoice.servesCaches(beans, context.getEnvironment());
        if (!serves && !caches.isInUse() && !isManagerWrapped(beans)) {
            log.info("Seawall does not serve the cache annotations: {}.", whyNotServed(beans));
            return;
        }
        Seawall seawall = caches.seawall();
        if (!context.getBean(SpringTransactions.class).isHookOf(seawall)) {
            log.warn(
                    "The application has its own Seawall bean, which does not follow Spring's transactions and may cache uncommitted data."
                            + " Pass the Transactions bean to its builder, or use a SeawallCustomizer instead.");
        }
        setup.checkDefaults(seawall);
        setup.resolveBeans();

        StartReport report = new StartReport();
        Map<String, Set<ValueType>> declared = declarations(report);
        Set<String> names = new LinkedHashSet<>(declared.keySet());
        names.addAll(setup.initialNames());
        List<String> unknown = Stream.concat(properties.caches().keySet().stream(), configured.stream())
                .filter(key -> names.stream()
                        .noneMatch(name -> CacheSetup.isSameName(key, name)
                                || CacheSetup.isSameName(key, CacheSetup.withoutTtl(name))))
                .distinct()
                .toList();
        if (!unknown.isEmpty()) {
            log.warn(
                    "There are options for the caches {}, which no @Cacheable or @CachePut names. Check the spelling, or list them in spring.cache.cache-names.",
                    unknown);
        }
        names.addAll(unknown);
        CacheManager manager = managerOfAnnotations();
        for (String name : names) {
            Cache cache = cacheOf(manager, name);
            if (cache instanceof NamedCache ours) {
                build(ours, declared.getOrDefault(name, Set.of()));
            }
            report.add(name, cache);
        }
        caches.declare(declared);
        log.info("{}", report);
    }

    /** A {@link CachingConfigurer} may have chosen one that is not a bean. */
    private @Nullable CacheManager managerOfAnnotations() {
        CacheAspectSupport advice =
                context.getBeanProvider(CacheAspectSupport.class).getIfUnique();
        return advice != null && advice.getCacheResolver() instanceof AbstractCacheResolver resolver
                ? resolver.getCacheManager()
                : context.getBeanProvider(CacheManager.class).getIfUnique();
    }

    private static boolean isManagerWrapped(ConfigurableListableBeanFactory beans) {
        return Stream.of(beans.getDependentBeans(ManagerChoice.OWN_NAME))
                .map(beans::getSingleton)
                .anyMatch(bean -> bean instanceof CacheManager
                        || bean instanceof CacheResolver
                        || bean instanceof CachingConfigurer);
    }

    private String whyNotServed(ConfigurableListableBeanFactory beans) {
        if (!ManagerChoice.isEnabled(beans)) {
            return "the application has no @EnableCaching";
        }
        if (!ManagerChoice.isForRedis(context.getEnvironment())) {
            return "spring.cache.type is " + context.getEnvironment().getProperty("spring.cache.type");
        }
        return "the application has its own CacheManager " + ManagerChoice.managersOfApplication(beans)
                + ". If that is or wraps a RedisCacheManager, keep it, and set " + ManagerChoice.ADOPT + "=true";
    }

    /** The application's manager may refuse to answer outside a request, for want of a tenant. */
    private static @Nullable Cache cacheOf(@Nullable CacheManager manager, String name) {
        try {
            Cache cache = manager == null ? null : manager.getCache(name);
            return cache == null ? null : NamedCaches.unwrap(cache);
        } catch (RuntimeException refusal) {
            if (manager instanceof SeawallCacheManager) {
                throw refusal;
            }
            log.debug("The cache '{}' is not known at the start", name, refusal);
            return null;
        }
    }

    /** Knowing the types now lets a put reach a method that has not been called yet. */
    private Map<String, Set<ValueType>> declarations(StartReport report) {
        Map<String, Set<ValueType>> declared = new LinkedHashMap<>();
        ConfigurableListableBeanFactory beans = context.getBeanFactory();
        for (String name : beans.getSingletonNames()) {
            Object bean = beans.getSingleton(name);
            if (bean instanceof FactoryBean<?> factory && factory.isSingleton() && isRepositoryFactory(factory)) {
                bean = beans.getBean(name);
            }
            if (bean instanceof Advised proxy) {
                for (Advisor advisor : proxy.getAdvisors()) {
                    if (advisor instanceof BeanFactoryCacheOperationSourceAdvisor
                            && advisor.getAdvice() instanceof SeawallInterceptor advice) {
                        advice.forEachDeclaration(
                                proxy,
                                (cache, type) -> declared.computeIfAbsent(cache, first -> new LinkedHashSet<>())
                                        .add(type));
                        addMethodTtls(AopProxyUtils.ultimateTargetClass(proxy), report);
                        Stream.of(proxy.getProxiedInterfaces())
                                .filter(type -> !type.isAssignableFrom(AopProxyUtils.ultimateTargetClass(proxy)))
                                .forEach(type -> addMethodTtls(type, report));
                    }
                }
            }
        }
        return declared;
    }

    private void addMethodTtls(Class<?> type, StartReport report) {
        MethodIntrospector.MetadataLookup<CacheTtl> ttls =
                method -> AnnotatedElementUtils.findMergedAnnotation(method, CacheTtl.class);
        MethodIntrospector.selectMethods(type, ttls)
                .forEach((method, ttl) -> report.addMethodTtl(
                        type.getSimpleName() + "." + method.getName(),
                        context.getEnvironment().resolvePlaceholders(ttl.value())));
    }

    /** Other factories are left alone: their product may not be wanted yet. */
    private static boolean isRepositoryFactory(FactoryBean<?> factory) {
        return factory.getClass().getName().startsWith("org.springframework.data.");
    }

    private void build(NamedCache cache, Set<ValueType> types) {
        try {
            cache.getNativeCache();
        } catch (IllegalArgumentException conflict) {
            throw new IllegalStateException(
                    "The properties under seawall.caches." + cache.getName()
                            + " and seawall.defaults do not make a cache: "
                            + asProperties(String.valueOf(conflict.getMessage())),
                    conflict);
        }
        types.forEach(cache::view);
    }

    /** Spells a builder's options as properties. */
    private static String asProperties(String message) {
        return Pattern.compile("\\b[a-z]+([A-Z][a-z]+)+\\b")
                .matcher(message)
                .replaceAll(
                        option -> option.group().replaceAll("([A-Z])", "-$1").toLowerCase(Locale.ROOT));
    }
}
