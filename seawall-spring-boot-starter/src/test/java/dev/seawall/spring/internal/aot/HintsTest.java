package dev.seawall.spring.internal.aot;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.aot.hint.predicate.RuntimeHintsPredicates.proxies;
import static org.springframework.aot.hint.predicate.RuntimeHintsPredicates.resource;

import com.zaxxer.hikari.HikariDataSource;
import dev.seawall.spring.Locked;
import dev.seawall.spring.SeawallAutoConfiguration;
import dev.seawall.spring.internal.transaction.ForeignTransactionsAutoConfiguration;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.sql.PreparedStatement;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aot.generate.DefaultGenerationContext;
import org.springframework.aot.generate.GeneratedFiles;
import org.springframework.aot.generate.InMemoryGeneratedFiles;
import org.springframework.aot.hint.ExecutableHint;
import org.springframework.aot.hint.FieldHint;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.TypeHint;
import org.springframework.aot.hint.TypeReference;
import org.springframework.beans.BeanUtils;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.aot.ApplicationContextAotGenerator;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.javapoet.ClassName;
import org.springframework.util.ClassUtils;

/** What Spring's ahead-of-time processing of an application gives. No image is built. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class HintsTest {
    final InMemoryGeneratedFiles files = new InMemoryGeneratedFiles();
    final DefaultGenerationContext generation = generationInto(files);
    final RuntimeHints hints = generation.getRuntimeHints();

    record Key(long id) {}

    record LockKey(String name) {}

    record NeverCached(String name) {}

    sealed interface Payment permits Card {}

    record Card(String number) implements Payment {}

    record Line(int units) {}

    static class Base<T extends Comparable<T>> {
        T version;
    }

    static class Order extends Base<Long> {
        Order parent;
        Payment payment;
        Map<String, Line[]> lines;
    }

    static class Orders {
        @Cacheable("orders")
        public CompletableFuture<List<Order>> find(Key key) {
            return CompletableFuture.completedFuture(List.of());
        }

        @Locked(key = "#key.name()")
        public void change(LockKey key) {}

        public NeverCached other() {
            return new NeverCached("");
        }
    }

    @Configuration(proxyBeanMethods = false)
    @EnableCaching
    @ImportAutoConfiguration({SeawallAutoConfiguration.class, ForeignTransactionsAutoConfiguration.class})
    static class Application {
        @Bean
        Orders orders() {
            return new Orders();
        }

        @Bean
        HikariDataSource pool() {
            return new HikariDataSource();
        }
    }

    /** The class of the first parameter has another name on each line of Boot. */
    static DefaultGenerationContext generationInto(GeneratedFiles files) {
        Constructor<?> constructor = Stream.of(DefaultGenerationContext.class.getConstructors())
                .filter(each -> each.getParameterCount() == 2)
                .findFirst()
                .orElseThrow();
        Object names = BeanUtils.instantiateClass(
                requireNonNull(
                        ClassUtils.getConstructorIfAvailable(constructor.getParameterTypes()[0], ClassName.class)),
                ClassName.get(Application.class));
        return (DefaultGenerationContext) BeanUtils.instantiateClass(constructor, names, files);
    }

    @BeforeAll
    void process() {
        try (AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext()) {
            context.register(Application.class);
            new ApplicationContextAotGenerator().processAheadOfTime(context, generation);
        }
    }

    Stream<String> fieldsOf(Class<?> type) {
        return Stream.ofNullable(hints.reflection().getTypeHint(type))
                .flatMap(TypeHint::fields)
                .map(FieldHint::getName);
    }

    @ParameterizedTest
    @ValueSource(strings = {"lua", "sql", "js", "css", "html"})
    void everyResourceIsIncluded(String type) throws IOException {
        Resource[] all = new PathMatchingResourcePatternResolver().getResources("classpath*:dev/seawall/**/*." + type);

        assertThat(all).isNotEmpty();
        for (Resource each : all) {
            String url = each.getURL().toString();
            String path = url.substring(url.lastIndexOf("dev/seawall/"));
            assertThat(resource().forResource(path)).as(path).accepts(hints);
        }
    }

    @Test
    void theKeysAndValuesOfAnnotatedMethodsAreOpenedToTheirDepth() {
        assertThat(Stream.of(Key.class, LockKey.class, Order.class, Base.class, Card.class, Line.class)
                        .flatMap(this::fieldsOf))
                .containsOnly("id", "name", "parent", "payment", "lines", "version", "number", "units");
        assertThat(fieldsOf(NeverCached.class)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(classes = {Long.class, Integer.class, String.class, Object.class})
    void theJdksKeysAndValuesShowTheirEqualsAndToString(Class<?> type) {
        assertThat(requireNonNull(hints.reflection().getTypeHint(type)).methods())
                .extracting(ExecutableHint::getName)
                .contains("equals", "toString");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "org.springframework.jdbc.datasource.ConnectionHolder",
                "org.springframework.orm.jpa.EntityManagerHolder",
                "org.springframework.data.redis.cache.DefaultRedisCacheWriter",
                "org.hibernate.Hibernate",
                "reactor.core.publisher.Mono",
                "com.github.benmanes.caffeine.cache.SSMW",
                "com.github.benmanes.caffeine.cache.PW",
                "org.luaj.vm2.lib.Bit32Lib$Bit32LibV",
                "org.luaj.vm2.lib.Bit32Lib$Bit32Lib2",
                "dev.seawall.internal.codec.value.Template",
                "dev.seawall.spring.internal.config.RedisLocations$Ssl",
                "dev.seawall.CacheStats"
            })
    void whatIsReachedByNameIsRegistered(String name) {
        assertThat(hints.reflection().getTypeHint(TypeReference.of(name))).isNotNull();
    }

    @Test
    void theProxiesOfAPoolAndItsStatementsAreMadeAhead() {
        assertThat(files.getGeneratedFiles(GeneratedFiles.Kind.CLASS).keySet())
                .anyMatch(name -> name.startsWith("com/zaxxer/hikari/HikariDataSource$$SpringCGLIB$$"));
        assertThat(proxies().forInterfaces(PreparedStatement.class)).accepts(hints);
    }
}
