package dev.seawall.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.testkit.RedisServer;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.core.OverridingClassLoader;

/** A devtools restart loads the application's classes anew, and leaves the libraries and Redis as they are. */
class DevtoolsTest {
    public record Declared(Object part) {}

    public record Undeclared(int number) {}

    public static class Service implements Function<Integer, Object> {
        @Override
        @Cacheable(cacheNames = "parts", key = "'only'")
        public Declared apply(Integer number) {
            return new Declared(new Undeclared(number));
        }
    }

    /** Defines this test's classes itself, as the restart class loader does. */
    static final class Restart extends OverridingClassLoader {
        Restart() {
            super(DevtoolsTest.class.getClassLoader());
        }

        @Override
        protected boolean isEligibleForOverriding(String className) {
            return className.startsWith(DevtoolsTest.class.getName());
        }
    }

    @Test
    void afterARestartOldEntriesAreInstancesOfTheNewClasses() throws Exception {
        try (RedisServer redis = RedisServer.start()) {
            readAfterRestart(redis, 1);
            assertThat(readAfterRestart(redis, 2)).isEqualTo("Declared[part=Undeclared[number=1]]");
        }
    }

    @SuppressWarnings("unchecked")
    private static String readAfterRestart(RedisServer redis, int number) throws Exception {
        ClassLoader restart = new Restart();
        ClassLoader before = Thread.currentThread().getContextClassLoader();
        Thread.currentThread().setContextClassLoader(restart);
        try (Node node = Node.lean(redis.uri(), List.of(restart.loadClass(Service.class.getName())))) {
            Object value = node.bean(Function.class).apply(number);
            Object part = value.getClass().getMethod("part").invoke(value);
            assertThat(List.of(value, part)).allMatch(each -> each.getClass().getClassLoader() == restart);
            return value.toString();
        } finally {
            Thread.currentThread().setContextClassLoader(before);
        }
    }
}
