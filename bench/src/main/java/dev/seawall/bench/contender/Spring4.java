package dev.seawall.bench.contender;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Runs Spring Data Redis 4 in a JVM whose class path has 3.5. This loader has its own Spring, Lettuce and Netty, and
 * defines the benchmark's classes that call them a second time. So both versions run the same code of ours.
 */
public final class Spring4 extends URLClassLoader {
    private static final List<String> LIBRARIES = List.of(
            "org.springframework.",
            "org.aopalliance.",
            "org.apache.commons.logging.",
            "io.lettuce.",
            "io.netty.",
            "reactor.");
    private static final List<Class<?>> CALLERS =
            List.of(SpringRedis.class, SpringCacheNode.class, MergedFlushes.class, AnnotatedShop.class, Catalog.class);
    private static final ClassLoader APPLICATION = Spring4.class.getClassLoader();

    static {
        registerAsParallelCapable();
    }

    private static final Spring4 LOADER = new Spring4();

    /** The application's loader is not the parent, or this one would find Spring 6's resources. */
    private Spring4() {
        super("spring4", jars(), getPlatformClassLoader());
    }

    /** The class of the same name that version 4 runs on. */
    public static Class<?> twinOf(Class<?> type) {
        try {
            return LOADER.loadClass(type.getName());
        } catch (ClassNotFoundException e) {
            throw new IllegalStateException("Spring Data Redis 4 has no " + type.getName(), e);
        }
    }

    @SuppressWarnings("unchecked") // It is a node of the setup's values.
    static <V> Node<V> node(Setup<V> setup, boolean tuned) {
        return (Node<V>) call("node", setup, tuned);
    }

    static Shop shop(Setup<Product> setup, boolean tuned, @Nullable DataSource database) {
        return (Shop) call("shop", setup, tuned, database);
    }

    /** Calls a static method of {@link SpringRedis} on version 4. Threads that it starts inherit this loader. */
    private static Object call(String method, @Nullable Object... arguments) {
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        thread.setContextClassLoader(LOADER);
        try {
            Method target = Stream.of(twinOf(SpringRedis.class).getMethods())
                    .filter(each -> each.getName().equals(method))
                    .findFirst()
                    .orElseThrow();
            return target.invoke(null, arguments);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Cannot start Spring Data Redis 4", e);
        } finally {
            thread.setContextClassLoader(before);
        }
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        if (LIBRARIES.stream().anyMatch(name::startsWith)) {
            return super.findClass(name);
        }
        if (CALLERS.stream().map(Class::getName).noneMatch(each -> name.equals(each) || name.startsWith(each + "$"))) {
            return APPLICATION.loadClass(name);
        }
        try (InputStream file = APPLICATION.getResourceAsStream(name.replace('.', '/') + ".class")) {
            if (file == null) {
                throw new ClassNotFoundException(name);
            }
            byte[] bytes = file.readAllBytes();
            return defineClass(name, bytes, 0, bytes.length);
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }

    /** The build puts them beside the benchmark's own jar, or its folder of classes. */
    private static URL[] jars() {
        URL own = Spring4.class.getProtectionDomain().getCodeSource().getLocation();
        try (DirectoryStream<Path> folder =
                Files.newDirectoryStream(Path.of(own.toURI()).resolveSibling("spring4"), "*.jar")) {
            List<URL> jars = new ArrayList<>();
            for (Path jar : folder) {
                jars.add(jar.toUri().toURL());
            }
            return jars.toArray(URL[]::new);
        } catch (IOException | URISyntaxException e) {
            throw new IllegalStateException("Cannot read the jars of Spring Data Redis 4", e);
        }
    }
}
