package dev.seawall.spring.internal.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchIllegalStateException;

import java.lang.reflect.Proxy;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.redisson.spring.starter.StandInConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.RedisConfiguration;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** Which factories are taken to lead to Seawall's Redis. No node is built, and no factory is started. */
class ConnectionFactoriesTest {
    @Test
    void sentinelsMustWatchTheSamePrimary() {
        ApplicationContextRunner runner = with(new RedisSentinelConfiguration("shop", Set.of("b:1")))
                .withPropertyValues("spring.data.redis.sentinel.nodes=a:1,b:1");

        assertThat(passes(runner, "spring.data.redis.sentinel.master=shop")).isTrue();
        assertThat(passes(runner, "spring.data.redis.sentinel.master=other")).isFalse();
    }

    @Test
    void oneNodeOfAClusterIsEnough() {
        ApplicationContextRunner runner = with(new RedisClusterConfiguration(Set.of("a:1", "b:1")));

        assertThat(passes(runner, "spring.data.redis.cluster.nodes=b:1,c:1")).isTrue();
        assertThat(passes(runner, "spring.data.redis.url=redis://a:1")).isTrue();
        assertThat(passes(runner)).isFalse();
    }

    @Test
    void aPrimaryWithReplicasIsNotTakenForTheDefaultServer() {
        ApplicationContextRunner runner = with(new RedisStaticMasterReplicaConfiguration("a", 1).node("b", 1));

        assertThat(passes(runner, "spring.data.redis.url=redis://a:1")).isTrue();
        assertThat(passes(runner)).isFalse();
    }

    @Test
    void redissonsStarterFollowsTheDefaultsUnlessItHasAConfigurationOfItsOwn() {
        Object silent = Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {RedisConnectionFactory.class},
                (self, method, arguments) -> method.invoke(this, arguments));
        ApplicationContextRunner inCode = new ApplicationContextRunner()
                .withBean(RedisConnectionFactory.class, () -> (RedisConnectionFactory) silent);
        ApplicationContextRunner starter = inCode.withUserConfiguration(StandInConfiguration.class);

        assertThat(passes(starter)).isTrue();
        assertThat(passes(starter, "spring.redis.redisson.file=classpath:redisson.yaml"))
                .isFalse();
        assertThat(passes(inCode)).isFalse();
        assertThat(passes(inCode, "spring.data.redis.host=localhost")).isTrue();
    }

    private static ApplicationContextRunner with(RedisConfiguration configuration) {
        LettuceConnectionFactory factory = new LettuceConnectionFactory(configuration);
        factory.setEarlyStartup(false);
        factory.setAutoStartup(false);
        return new ApplicationContextRunner().withBean(LettuceConnectionFactory.class, () -> factory);
    }

    private static boolean passes(ApplicationContextRunner runner, String... properties) {
        AtomicBoolean passed = new AtomicBoolean();
        runner.withPropertyValues(properties).run(context -> {
            RedisLocation location = RedisLocations.of(context);
            passed.set(catchIllegalStateException(() -> ConnectionFactories.check(location, context)) == null);
        });
        return passed.get();
    }
}
