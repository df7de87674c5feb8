package dev.seawall.testkit;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ExtensionContext.Namespace;
import org.junit.jupiter.api.extension.ExtensionContext.Store;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Gives JUnit tests their {@link RedisServer} and {@link FaultProxy} parameters, and closes them afterwards.
 *
 * <pre>{@code
 * @ExtendWith(RedisExtension.class)
 * class OutageTest {
 *     @Test
 *     void survivesACut(RedisServer redis, FaultProxy link) { ... }
 * }
 * }</pre>
 *
 * <p>Each test has a fresh server, which its constructor and its {@code @BeforeEach} and {@code @AfterEach} methods
 * share. Each {@code FaultProxy} parameter is a new proxy to that server. A {@code @BeforeAll} method gets a server of
 * its own, which lasts until the class is done.
 */
public final class RedisExtension implements ParameterResolver {
    /** Called by JUnit. */
    public RedisExtension() {}

    @Override
    public ExtensionContextScope getTestInstantiationExtensionContextScope(ExtensionContext root) {
        return ExtensionContextScope.TEST_METHOD;
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        Class<?> type = parameter.getParameter().getType();
        return type == RedisServer.class || type == FaultProxy.class;
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
        // A store also sees its parent's entries. The id keeps a test from inheriting its class's server.
        Store store = context.getStore(Namespace.create(RedisExtension.class, context.getUniqueId()));
        Fixture fixture = store.getOrComputeIfAbsent(Fixture.class, key -> new Fixture(), Fixture.class);
        return parameter.getParameter().getType() == RedisServer.class ? fixture.server : fixture.newProxy();
    }

    @SuppressWarnings("deprecation") // JUnit before 5.13 closes only a CloseableResource.
    private static final class Fixture implements AutoCloseable, Store.CloseableResource {
        private final RedisServer server = RedisServer.start();
        private final List<FaultProxy> proxies = new ArrayList<>();

        FaultProxy newProxy() {
            FaultProxy proxy = FaultProxy.to(server);
            proxies.add(proxy);
            return proxy;
        }

        @Override
        public void close() {
            try (server) {
                proxies.forEach(FaultProxy::close);
            }
        }
    }
}
