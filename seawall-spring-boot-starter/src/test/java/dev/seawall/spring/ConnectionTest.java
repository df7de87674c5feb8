package dev.seawall.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.seawall.Seawall;
import dev.seawall.testkit.RedisServer;
import io.lettuce.core.RedisCredentials;
import io.lettuce.core.RedisCredentialsProvider;
import io.lettuce.core.RedisURI;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.SocketAddressResolver;
import java.lang.reflect.Method;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.support.DefaultLifecycleProcessor;
import org.springframework.core.SpringProperties;
import org.springframework.core.env.Environment;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisStandaloneConfiguration;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.connection.lettuce.RedisCredentialsProviderFactory;
import org.springframework.util.ClassUtils;

/** How the node finds its Redis, logs in to it, and lets go of it while the context is stopped. */
class ConnectionTest {
    private final RedisServer redis = RedisServer.start();
    private final ApplicationContextRunner runner = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(SeawallAutoConfiguration.class))
            .withPropertyValues(
                    "spring.data.redis.url=" + redis.uri(),
                    "spring.data.redis.client-name=till",
                    "seawall.redis-timeout=5s");

    private volatile String password = "first";
    private final RedisCredentialsProvider provider =
            RedisCredentialsProvider.from(() -> RedisCredentials.just("shop", password));

    @AfterEach
    void stop() {
        redis.close();
    }

    @Test
    void aHostWithAnUnderscoreIsConnectedTo() {
        allowShop("p@ss+word");
        List<String> hosts = new CopyOnWriteArrayList<>();
        SocketAddressResolver toLoopback = new SocketAddressResolver() {
            @Override
            public SocketAddress resolve(RedisURI uri) {
                hosts.add(uri.getHost());
                return new InetSocketAddress(InetAddress.getLoopbackAddress(), uri.getPort());
            }
        };

        runner.withPropertyValues("spring.data.redis.url=redis://shop:p%40ss+word@shop_redis_1:" + redis.port() + "/2")
                .withBean(
                        ClientResources.class,
                        () -> ClientResources.builder()
                                .socketAddressResolver(toLoopback)
                                .build(),
                        bean -> bean.setDestroyMethodName("shutdown"))
                .run(context -> {
                    assertThat(isUsingRedis(context)).isTrue();
                    assertThat(hosts).containsOnly("shop_redis_1");
                    assertThat(connections()).singleElement().asString().contains("db=2", "user=shop");
                });
    }

    @Test
    void theProviderOfTheApplicationsConnectionFactoryIsAskedAtEachLogin() {
        allowShop(password);

        runner.withBean(LettuceConnectionFactory.class, () -> factoryFor(redis.port()))
                .run(context -> {
                    assertThat(isUsingRedis(context)).isTrue();
                    password = "second";
                    allowShop(password);
                    assertThat(redis.call("CLIENT", "KILL", "USER", "shop")).isEqualTo(1L);

                    await().untilAsserted(() ->
                            assertThat(connections()).singleElement().asString().contains("user=shop"));
                });
    }

    @Test
    void theProviderOfAFactoryForAnotherRedisIsLeftAlone() {
        allowShop(password);
        try (RedisServer other = RedisServer.start()) {
            runner.withBean("other", LettuceConnectionFactory.class, () -> factoryFor(other.port()))
                    .withBean(
                            "own",
                            LettuceConnectionFactory.class,
                            () -> new LettuceConnectionFactory("127.0.0.1", redis.port()),
                            bean -> bean.setPrimary(true))
                    .run(context -> assertLogsInAs("default", context));
        }
    }

    @Test
    void aFactoryThatLeadsToAnotherServerOrDatabaseStopsTheStartUnlessSeawallsRedisIsNamed() {
        try (RedisServer other = RedisServer.start()) {
            LettuceConnectionFactory otherDatabase =
                    new LettuceConnectionFactory(LettuceConnectionFactory.createRedisConfiguration(redis.uri() + "/3"));
            for (LettuceConnectionFactory factory :
                    List.of(new LettuceConnectionFactory("127.0.0.1", other.port()), otherDatabase)) {
                runner.withBean("inCode", LettuceConnectionFactory.class, () -> factory)
                        .run(context -> assertThatThrownBy(() -> context.getBean(Seawall.class))
                                .hasMessageContainingAll("[inCode]", "spring.data.redis.*", "seawall.redis"));
            }
            runner.withBean(LettuceConnectionFactory.class, () -> factoryFor(other.port()))
                    .withPropertyValues("seawall.redis=" + redis.uri())
                    .run(context -> assertThat(isUsingRedis(context)).isTrue());
        }
    }

    @Test
    void aFactoryForAPrimaryAndItsReplicasIsKnownByItsNodes() {
        runner.withBean(
                        LettuceConnectionFactory.class,
                        () -> new LettuceConnectionFactory(
                                new RedisStaticMasterReplicaConfiguration("127.0.0.1", redis.port())))
                .run(context -> assertThat(isUsingRedis(context)).isTrue());
    }

    @Test
    void aFactoryForAnotherRedisIsNoReasonToStopWhileTheRightOneIsNotMadeYet() {
        runner.withUserConfiguration(UsesTheNode.class)
                .withBean(
                        "sessions",
                        LettuceConnectionFactory.class,
                        () -> new LettuceConnectionFactory(
                                LettuceConnectionFactory.createRedisConfiguration(redis.uri() + "/3")))
                .run(context -> assertThat(isUsingRedis(context)).isTrue());
    }

    @Test
    void aFactoryThatIsMadeAfterTheNodeIsCheckedToo() {
        runner.withUserConfiguration(UsesTheNode.class)
                .withPropertyValues("factory.path=/3")
                .run(context -> assertThat(context).getFailure().hasMessageContaining("[factory]"));
    }

    @Test
    void aProviderThatIsOnlyABeanNamesNoServerAndIsLeftAlone() {
        runner.withBean(RedisCredentialsProvider.class, () -> provider)
                .run(context -> assertLogsInAs("default", context));
    }

    @Test
    void theProviderOfAFactoryThatIsDeclaredByItsInterfaceIsFoundBeforeThatIsMade() {
        allowShop(password);

        runner.withBean(RedisConnectionFactory.class, () -> factoryFor(redis.port()), bean -> bean.setLazyInit(true))
                .run(context -> assertLogsInAs("shop", context));
    }

    @Test
    void aConfigurationMayBothUseTheNodeAndDeclareAFactory() {
        runner.withUserConfiguration(UsesTheNode.class).run(context -> assertLogsInAs("default", context));
    }

    @Configuration(proxyBeanMethods = false)
    static class UsesTheNode {
        UsesTheNode(Seawall seawall) {}

        @Bean
        LettuceConnectionFactory factory(Environment environment) {
            return new LettuceConnectionFactory(LettuceConnectionFactory.createRedisConfiguration(
                    environment.getRequiredProperty("spring.data.redis.url")
                            + environment.getProperty("factory.path", "")));
        }
    }

    @Test
    void aStoppedContextHasNoConnectionAndAStartedOneHasItAgain() {
        runner.run(context -> {
            assertThat(isUsingRedis(context)).isTrue();

            context.stop();
            await().until(() -> connections().isEmpty());
            assertThat(isUsingRedis(context)).isFalse();

            context.start();
            assertThat(isUsingRedis(context)).isTrue();
        });
    }

    @Test
    void aTestContextThatIsPausedHasNoConnectionUntilItsRestart() {
        Method pause = ClassUtils.getMethodIfAvailable(ConfigurableApplicationContext.class, "pause");
        assumeTrue(pause != null, "pausing came with Boot 4");

        runner.run(context -> {
            assertThat(isUsingRedis(context)).isTrue();

            pause.invoke(context);
            await().until(() -> connections().isEmpty());

            ConfigurableApplicationContext.class.getMethod("restart").invoke(context);
            assertThat(isUsingRedis(context)).isTrue();
        });
    }

    @Test
    void stoppingAndStartingMakesNoNodeThatNobodyUses() {
        runner.run(context -> {
            context.stop();
            context.start();

            assertThat(context.getBeanFactory().containsSingleton("seawall")).isFalse();
        });
    }

    @Test
    void beansThatStopOrAreDestroyedStillFindTheNodeConnected() {
        Watcher[] watcher = new Watcher[1];

        runner.withUserConfiguration(Watcher.class).run(context -> {
            watcher[0] = context.getBean(Watcher.class);
            context.stop();
            context.start();
        });

        assertThat(watcher[0].seen)
                .containsExactly("start true", "stop true", "start true", "stop true", "destroy true");
    }

    @Test
    void forAnAutomaticCheckpointTheNodeIsSuspendedUntilTheContextStarts() {
        // Spring reads the property once, and must not take a checkpoint here.
        var unused = new DefaultLifecycleProcessor();
        SpringProperties.setProperty("spring.context.checkpoint", "onRefresh");
        try {
            runner.withUserConfiguration(Watcher.class).run(context -> {
                context.getBean("seawallLifecycle", SmartInitializingSingleton.class)
                        .afterSingletonsInstantiated();
                assertThat(isUsingRedis(context)).isFalse();
                assertThat(context.getBean(Watcher.class).seen).containsExactly("start true");
            });
        } finally {
            SpringProperties.setProperty("spring.context.checkpoint", null);
        }
    }

    /** Notes whether the node used Redis at each step of its own life. */
    static class Watcher implements SmartLifecycle, DisposableBean {
        final List<String> seen = new CopyOnWriteArrayList<>();
        private final Seawall seawall;
        private boolean running;

        Watcher(Seawall seawall) {
            this.seawall = seawall;
        }

        @Override
        public void start() {
            running = true;
            note("start");
        }

        @Override
        public void stop() {
            running = false;
            note("stop");
        }

        @Override
        public boolean isRunning() {
            return running;
        }

        @Override
        public int getPhase() {
            return 0;
        }

        @Override
        public void destroy() {
            note("destroy");
        }

        private void note(String step) {
            seen.add(step + " " + seawall.stats().usingRedis());
        }
    }

    private LettuceConnectionFactory factoryFor(int port) {
        RedisCredentialsProviderFactory providers = new RedisCredentialsProviderFactory() {
            @Override
            public RedisCredentialsProvider createCredentialsProvider(RedisConfiguration configuration) {
                return provider;
            }
        };
        return new LettuceConnectionFactory(
                new RedisStandaloneConfiguration("127.0.0.1", port),
                LettuceClientConfiguration.builder()
                        .redisCredentialsProviderFactory(providers)
                        .build());
    }

    private void assertLogsInAs(String user, ApplicationContext context) {
        assertThat(isUsingRedis(context)).isTrue();
        await().untilAsserted(() ->
                assertThat(connections()).singleElement().asString().contains("user=" + user));
    }

    private static boolean isUsingRedis(ApplicationContext context) {
        return context.getBean(Seawall.class).stats().usingRedis();
    }

    private void allowShop(String onlyPassword) {
        redis.call("ACL", "SETUSER", "shop", "on", "resetpass", ">" + onlyPassword, "~*", "+@all");
    }

    private List<String> connections() {
        return redis.call("CLIENT", "LIST")
                .toString()
                .lines()
                .filter(line -> line.contains("name=till"))
                .toList();
    }
}
