package dev.seawall.spring.internal.aot;

import static org.springframework.aot.hint.MemberCategory.INVOKE_DECLARED_METHODS;
import static org.springframework.aot.hint.MemberCategory.INVOKE_PUBLIC_CONSTRUCTORS;
import static org.springframework.aot.hint.MemberCategory.INVOKE_PUBLIC_METHODS;

import dev.seawall.spring.internal.dashboard.Report;
import dev.seawall.spring.internal.transaction.DataSourceProxy;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.Statement;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aot.hint.BindingReflectionHintsRegistrar;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.aot.hint.TypeReference;
import org.springframework.asm.ClassReader;
import org.springframework.asm.ClassVisitor;
import org.springframework.asm.MethodVisitor;
import org.springframework.asm.SpringAsmInfo;
import org.springframework.boot.context.properties.bind.BindableRuntimeHintsRegistrar;
import org.springframework.cache.CacheManager;
import org.springframework.cache.interceptor.SimpleKey;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.core.task.SimpleAsyncTaskExecutor;
import org.springframework.scheduling.concurrent.ExecutorConfigurationSupport;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.util.ClassUtils;

/** What Seawall itself reaches by name: its resources, its proxies, and the classes of its libraries. */
final class SeawallHints implements RuntimeHintsRegistrar {
    private static final Pattern CLASS_NAME = Pattern.compile("([a-z]\\w*\\.){2,}[A-Z][\\w$]*");

    /** Caffeine has a cache class and a node class for each set of options. These cover references, bounds and expiry after a write. */
    private static final String CAFFEINE_CLASS = "([SW][SI]L?(M[SW])?W?|[PF][SW]W?(M[SW])?)";

    @Override
    public void registerHints(RuntimeHints hints, @Nullable ClassLoader given) {
        ClassLoader loader = Objects.requireNonNullElse(given, SeawallHints.class.getClassLoader());
        Stream.of("dev/seawall/internal/*/*.lua", "dev/seawall/jdbc/schema/*/*.sql")
                .forEach(hints.resources()::registerPattern);
        Stream.of("html", "css", "js")
                .forEach(type -> hints.resources().registerPattern("dev/seawall/spring/internal/dashboard/*." + type));
        registerProxies(hints, loader);
        registerOwnReflection(hints, loader);

        // A look-up that fails would pass for a missing library, whose transactions Seawall then would not follow.
        classNamesIn(loader)
                .forEach(name -> hints.reflection().registerTypeIfPresent(loader, name, INVOKE_PUBLIC_METHODS));

        TypeHints members = new TypeHints(hints);
        classes(
                        loader,
                        "org/springframework/data/redis/cache",
                        "(DefaultRedisCacheWriter|RedisCacheManager\\$RedisCacheManagerBuilder)")
                .forEach(members::registerClass);
        classes(
                        loader,
                        "org/springframework/data/redis/serializer",
                        "(DefaultRedisElementWriter|JdkSerializationRedisSerializer)")
                .forEach(members::registerClass);
        classes(loader, "org/springframework/core/serializer/support", "SerializingConverter")
                .forEach(members::registerClass);
        hints.reflection()
                .registerTypeIfPresent(
                        loader,
                        "org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory",
                        factory -> factory.withField("configuration"))
                .registerTypeIfPresent(
                        loader,
                        "org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy",
                        lazy -> lazy.withField("readOnlyDataSource"));
        Stream.<Class<?>>of(ThreadPoolTaskExecutor.class, SimpleAsyncTaskExecutor.class)
                .forEach(
                        type -> hints.reflection().registerType(type, executor -> executor.withField("taskDecorator")));
        hints.reflection()
                .registerType(ExecutorConfigurationSupport.class, pool -> pool.withField("rejectedExecutionHandler"));
        // These records are parts of keys.
        classes(loader, "dev/seawall/spring/internal/cache", "(OtherKeyTexts\\$Marker|Keys\\$Arguments|KeyDetails)")
                .forEach(members::registerClass);
        classes(loader, "com/github/benmanes/caffeine/cache", CAFFEINE_CLASS).forEach(members::registerClass);
        classes(loader, "org/luaj/vm2/lib", "Bit32Lib\\$\\w+").forEach(members::registerClass);
        classes(loader, "dev/seawall/internal/shaded/xxhash", "(Streaming)?XXHash\\d+JavaSafe(\\$Factory)?")
                .forEach(members::registerClass);
        classes(loader, "dev/seawall/internal/shaded/lz4", "LZ4(HC)?JavaSafe\\w+")
                .forEach(members::registerClass);
    }

    private static void registerProxies(RuntimeHints hints, ClassLoader loader) {
        for (Class<?> type : List.of(
                Connection.class,
                Statement.class,
                PreparedStatement.class,
                CallableStatement.class,
                CacheManager.class)) {
            hints.proxies().registerJdkProxy(type);
            hints.reflection().registerType(type, INVOKE_PUBLIC_METHODS);
        }
        hints.proxies()
                .registerJdkProxy(AopProxyUtils.completeJdkProxyInterfaces(DataSource.class, DataSourceProxy.class));
        hints.reflection().registerType(DataSource.class, INVOKE_PUBLIC_METHODS);

        Stream.of(
                        "org.springframework.data.redis.cache.RedisCacheWriter",
                        "org.springframework.data.redis.connection.RedisConnectionFactory")
                .filter(name -> ClassUtils.isPresent(name, loader))
                .forEach(name -> hints.proxies().registerJdkProxy(TypeReference.of(name)));
    }

    private static void registerOwnReflection(RuntimeHints hints, ClassLoader loader) {
        hints.reflection()
                .registerTypeIfPresent(loader, "dev.seawall.internal.codec.value.Template", INVOKE_DECLARED_METHODS);
        BindableRuntimeHintsRegistrar.forTypes(ClassUtils.resolveClassName(
                        "dev.seawall.spring.internal.config.RedisLocations$Settings", loader))
                .registerHints(hints);
        if (ClassUtils.isPresent("org.springframework.boot.actuate.endpoint.OperationResponseBody", loader)) {
            new BindingReflectionHintsRegistrar().registerReflectionHints(hints.reflection(), Report.class);
        }
        if (ClassUtils.isPresent("org.hibernate.SessionEventListener", loader)) {
            hints.reflection()
                    .registerTypeIfPresent(
                            loader,
                            "dev.seawall.spring.internal.sql.HibernateCacheListener",
                            INVOKE_PUBLIC_CONSTRUCTORS);
        }
        new TypeHints(hints).registerClass(SimpleKey.class);
    }

    /** Reads them from the class files, so that no second list can fall behind. */
    private static Set<String> classNamesIn(ClassLoader loader) {
        Set<String> names = new TreeSet<>();
        MethodVisitor constants = new MethodVisitor(SpringAsmInfo.ASM_VERSION) {
            @Override
            public void visitLdcInsn(Object value) {
                if (value instanceof String text && CLASS_NAME.matcher(text).matches()) {
                    names.add(text);
                }
            }
        };
        ClassVisitor methods = new ClassVisitor(SpringAsmInfo.ASM_VERSION) {
            @Override
            public MethodVisitor visitMethod(
                    int access, String name, String type, String signature, String[] throwing) {
                return constants;
            }
        };
        Stream.of("internal", "spring", "jdbc")
                .flatMap(part -> find(loader, "dev/seawall/" + part + "/**/*.class"))
                .forEach(file -> read(file).accept(methods, ClassReader.SKIP_DEBUG));
        return names;
    }

    private static Stream<Class<?>> classes(ClassLoader loader, String folder, String simpleName) {
        return find(loader, folder + "/*.class")
                .map(Resource::getFilename)
                .filter(file -> file != null && file.matches(simpleName + "\\.class"))
                .map(file -> ClassUtils.convertResourcePathToClassName(folder + "/" + file.replace(".class", "")))
                .map(name -> ClassUtils.resolveClassName(name, loader));
    }

    private static Stream<Resource> find(ClassLoader loader, String pattern) {
        try {
            return Stream.of(new PathMatchingResourcePatternResolver(loader).getResources("classpath*:" + pattern));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static ClassReader read(Resource file) {
        try {
            return new ClassReader(file.getContentAsByteArray());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
