package dev.seawall.spring;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.seawall.testkit.RedisServer;
import java.io.Serializable;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.core.serializer.support.DeserializingConverter;
import org.springframework.core.serializer.support.SerializingConverter;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.cache.RedisCacheManager.RedisCacheManagerBuilder;
import org.springframework.data.redis.cache.RedisCacheWriter;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.serializer.JdkSerializationRedisSerializer;
import org.springframework.data.redis.serializer.RedisSerializationContext.SerializationPair;
import org.springframework.data.redis.serializer.RedisSerializer;
import org.springframework.data.redis.serializer.SerializationException;
import org.springframework.data.redis.serializer.StringRedisSerializer;

/** What the application's serializer keeps out of Redis stays out. Spring's own cache is the control. */
class ValueSerializerTest {
    static final String SECRET = "4111-1111";

    public static class Card implements Serializable {
        private static final long serialVersionUID = 1;

        public String holder = "Ada";

        @JsonIgnore
        public String number;

        static Card secret() {
            Card card = new Card();
            card.number = SECRET;
            return card;
        }
    }

    /** It works in place, as a cipher may. */
    static byte[] flip(byte[] bytes) {
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = (byte) ~bytes[i];
        }
        return bytes;
    }

    static class Cipher extends JdkSerializationRedisSerializer {
        @Override
        public byte[] serialize(Object value) {
            return flip(super.serialize(value));
        }

        @Override
        public Object deserialize(byte[] bytes) {
            return super.deserialize(flip(bytes));
        }
    }

    static class LostKey extends Cipher {
        @Override
        public Object deserialize(byte[] bytes) {
            throw new SerializationException("no key");
        }
    }

    /** It reads the objects of a list back as maps, as Jackson does without type names. */
    static class Untyped extends JdkSerializationRedisSerializer {
        @Override
        public Object deserialize(byte[] bytes) {
            return ((List<?>) super.deserialize(bytes))
                    .stream()
                            .map(element -> element instanceof Card card ? Map.of("holder", card.holder) : element)
                            .toList();
        }
    }

    static RedisCacheConfiguration with(RedisSerializer<Object> values) {
        return RedisCacheConfiguration.defaultCacheConfig()
                .serializeValuesWith(SerializationPair.fromSerializer(values));
    }

    static RedisCacheManagerBuilder configure(RedisCacheManagerBuilder builder) {
        return builder.cacheDefaults(with(new Cipher()))
                .withCacheConfiguration(
                        "converters",
                        with(new JdkSerializationRedisSerializer(
                                value -> flip(new SerializingConverter().convert(value)),
                                bytes -> new DeserializingConverter().convert(flip(bytes)))))
                .withCacheConfiguration("json", with(RedisSerializer.json()))
                .withCacheConfiguration("untyped", with(new Untyped()))
                .withCacheConfiguration("lost", with(new LostKey()))
                .withCacheConfiguration("jdk", RedisCacheConfiguration.defaultCacheConfig());
    }

    static class Customizer {
        @Bean
        static BeanFactoryPostProcessor customizerRegistration() {
            return RedisCacheParityTest.customizer(ValueSerializerTest::configure);
        }
    }

    static class OwnManager {
        @Bean
        RedisCacheManager cacheManager(RedisConnectionFactory connections) {
            return configure(RedisCacheManager.builder(connections)).build();
        }
    }

    static class Cards {
        @Cacheable(cacheNames = "cards", key = "'loaded'")
        public Card read(Supplier<Card> body) {
            return body.get();
        }

        @Cacheable(cacheNames = "lost", key = "'loaded'")
        public Card unreadable() {
            return Card.secret();
        }

        @Cacheable(cacheNames = "untyped", key = "'cards'")
        public List<Card> listed() {
            return List.of(new Card());
        }

        @Cacheable(cacheNames = "untyped", key = "'names'")
        public List<String> names(Supplier<List<String>> body) {
            return body.get();
        }
    }

    /** As one does that picks a database by the tenant. */
    static class RoutingFactory {
        @Bean
        RedisConnectionFactory connections(Environment environment) {
            return new LettuceConnectionFactory(LettuceConnectionFactory.createRedisConfiguration(
                    environment.getRequiredProperty("spring.data.redis.url"))) {
                @Override
                public RedisConnection getConnection() {
                    RedisConnection connection = super.getConnection();
                    connection.select(1);
                    return connection;
                }
            };
        }
    }

    static class OwnWriter {
        @Bean
        static BeanFactoryPostProcessor customizerRegistration() {
            return RedisCacheParityTest.customizer(builder ->
                    builder.cacheWriter((RedisCacheWriter) Proxy.newProxyInstance(
                            OwnWriter.class.getClassLoader(),
                            new Class<?>[] {RedisCacheWriter.class},
                            (writer, method, arguments) -> writer)));
        }
    }

    static class TenantAfterTheKey {
        @Bean
        RedisCacheConfiguration configuration() {
            return RedisCacheConfiguration.defaultCacheConfig()
                    .serializeKeysWith(SerializationPair.fromSerializer(new StringRedisSerializer() {
                        @Override
                        public byte[] serialize(String key) {
                            return super.serialize(key + "@tenant");
                        }
                    }));
        }
    }

    @Nested
    class OnSpring extends Cases {
        OnSpring() {
            super(OwnManager.class);
        }
    }

    @Nested
    class Adopted extends Cases {
        Adopted() {
            super(OwnManager.class, "seawall.adopt-cache-manager=true");
        }

        @Test
        void seawallServesTheCache() {
            assertThat(node.cache("cards").getClass().getSimpleName()).isEqualTo("AdoptedCache");
        }
    }

    @Nested
    class OnSeawall extends Cases {
        OnSeawall() {
            super(Customizer.class, "seawall.caches.overruled.codec=binary");
        }

        @Test
        void plainJdkSerializationAndACodecPropertyGiveSeawallsFormat() {
            record NotSerializable(String number) {}
            for (String name : List.of("jdk", "overruled")) {
                node.cache(name).put("record", new NotSerializable(SECRET));

                assertThat(stored(name, "record")).contains("4111");
            }
        }

        @Test
        void aValueThatTheSerializerCannotReadIsLoadedAgain() {
            for (int call = 0; call < 3; call++) {
                assertThat(node.bean(Cards.class).unreadable().number).isEqualTo(SECRET);
                node.awaitIdle();
            }
        }

        @Test
        void aListWhoseElementsComeBackAsMapsIsLoadedAgain() {
            Cards cards = node.bean(Cards.class);
            cards.names(() -> List.of("Ada"));
            for (int call = 0; call < 3; call++) {
                assertThat((List<?>) cards.listed()).singleElement().isInstanceOf(Card.class);
                node.awaitIdle();
            }

            assertThat(cards.names(Callers::notCalled)).containsExactly("Ada");
        }

        @Test
        void aWriterAKeySerializerOrAFactoryThatWouldBeBypassedStopsTheStart() {
            assertThatThrownBy(() -> Node.lean(redis.uri(), List.of(Cards.class, RoutingFactory.class))
                            .close())
                    .hasMessageContainingAll("connection factory", "adopt=force");
            assertThatThrownBy(() -> Node.lean(redis.uri(), List.of(Cards.class, OwnWriter.class))
                            .close())
                    .hasMessageContainingAll("RedisCacheWriter", "adopt=force");
            assertThatThrownBy(() -> Node.lean(redis.uri(), List.of(Cards.class, TenantAfterTheKey.class))
                            .close())
                    .hasMessageContainingAll("key serializer", "adopt=force");

            Node.lean(
                            redis.uri(),
                            List.of(Cards.class, OwnWriter.class, TenantAfterTheKey.class, RoutingFactory.class),
                            "seawall.defaults.adopt=force")
                    .close();
        }
    }

    @TestInstance(TestInstance.Lifecycle.PER_CLASS)
    abstract static class Cases {
        final RedisServer redis = RedisServer.start();
        final Node node;

        Cases(Class<?> provider, String... properties) {
            node = Node.lean(redis.uri(), List.of(Cards.class, SpringsRedis.class, provider), properties);
        }

        @AfterAll
        void stop() {
            node.close();
            redis.close();
        }

        /** Returns the bytes in Redis, in either layout. */
        String stored(String cache, String key) {
            return await().until(
                            () -> Stream.of("app:" + cache + ":" + key, cache + "::" + key)
                                    .flatMap(each -> Stream.ofNullable(redis.callForBytes("GET", each)))
                                    .map(bytes -> new String(bytes, ISO_8859_1))
                                    .findFirst(),
                            bytes -> bytes.isPresent())
                    .orElseThrow();
        }

        @Test
        void aLoadedValueIsEncryptedAndComesBack() {
            Cards cards = node.bean(Cards.class);
            cards.read(Card::secret);
            await().pollInSameThread().until(() -> node.cache("cards").get("loaded") != null);
            if (!(this instanceof OnSpring)) {
                node.awaitIdle();
            }

            assertThat(stored("cards", "loaded")).doesNotContain("4111");
            for (int hit = 0; hit < 3; hit++) {
                assertThat(cards.read(Callers::notCalled).number).isEqualTo(SECRET);
            }
        }

        @ParameterizedTest
        @ValueSource(strings = {"cards", "converters"})
        void aPutValueIsEncryptedAndComesBack(String cache) {
            node.cache(cache).put("put", Card.secret());

            assertThat(stored(cache, "put")).doesNotContain("4111");
            assertThat(node.cache(cache).get("put", Card.class).number).isEqualTo(SECRET);
        }

        @Test
        void aFieldThatJacksonIgnoresStaysOutOfRedis() {
            node.cache("json").put("put", Card.secret());

            assertThat(stored("json", "put")).contains("\"Ada\"").doesNotContain("4111");
            assertThat(node.cache("json").get("put", Card.class).number).isNull();
        }
    }
}
