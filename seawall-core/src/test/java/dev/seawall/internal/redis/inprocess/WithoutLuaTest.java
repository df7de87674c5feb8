package dev.seawall.internal.redis.inprocess;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatException;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.testkit.RedisServer;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A build may exclude LuaJ if it runs no local node. */
class WithoutLuaTest {
    public static class Application implements UnaryOperator<String> {
        @Override
        public String apply(String uri) {
            try (Seawall node = Seawall.connect(uri)) {
                SeawallCache<Long, String> cache =
                        node.cache("rows", Long.class, String.class).build();
                cache.invalidate(1L);
                return node.stats().usingRedis() && !node.isLocal() ? cache.get(1L, id -> "loaded") : "no Redis";
            }
        }
    }

    /** Leaves Seawall's classes to its child. */
    static class OtherLibraries extends ClassLoader {
        OtherLibraries() {
            super(WithoutLuaTest.class.getClassLoader());
        }

        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.startsWith("org.luaj.") || name.startsWith("dev.seawall.")) {
                throw new ClassNotFoundException(name);
            }
            return super.loadClass(name, resolve);
        }
    }

    static URLClassLoader withoutLua() {
        URL[] seawall = Stream.of(Seawall.class, Application.class)
                .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
                .toArray(URL[]::new);
        return new URLClassLoader(seawall, new OtherLibraries());
    }

    @Test
    void aLocalNodeNamesTheMissingDependency() throws Exception {
        try (URLClassLoader loader = withoutLua()) {
            Method local = loader.loadClass(Seawall.class.getName()).getMethod("local");

            assertThatException()
                    .isThrownBy(() -> local.invoke(null))
                    .havingCause()
                    .isInstanceOf(IllegalStateException.class)
                    .withMessageContaining("org.luaj:luaj-jme");
        }
    }

    @Test
    @SuppressWarnings("unchecked")
    void aNodeOnRedisNeverLoadsIt() throws Exception {
        try (RedisServer redis = RedisServer.start();
                URLClassLoader loader = withoutLua()) {
            UnaryOperator<String> application = (UnaryOperator<String>) loader.loadClass(Application.class.getName())
                    .getConstructor()
                    .newInstance();

            assertThat(application.apply(redis.uri())).isEqualTo("loaded");
            assertThatExceptionOfType(NoClassDefFoundError.class)
                    .isThrownBy(() -> loader.loadClass(Commands.class.getName()).getDeclaredMethods());
        }
    }
}
