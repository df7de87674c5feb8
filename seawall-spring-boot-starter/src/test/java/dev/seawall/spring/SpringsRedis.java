package dev.seawall.spring;

import java.net.URI;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.StringRedisTemplate;

/** The application's own access to Redis. */
class SpringsRedis {
    @Bean
    LettuceConnectionFactory connections(Environment environment) {
        URI uri = URI.create(environment.getRequiredProperty("spring.data.redis.url"));
        return new LettuceConnectionFactory(uri.getHost(), uri.getPort());
    }

    @Bean
    StringRedisTemplate template(RedisConnectionFactory connections) {
        return new StringRedisTemplate(connections);
    }
}
