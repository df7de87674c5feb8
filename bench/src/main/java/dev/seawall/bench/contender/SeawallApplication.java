package dev.seawall.bench.contender;

import dev.seawall.Seawall;
import dev.seawall.bench.measure.Wait;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.data.redis.RedisAutoConfiguration;
import org.springframework.boot.autoconfigure.data.redis.RedisReactiveAutoConfiguration;
import org.springframework.boot.autoconfigure.jdbc.DataSourceAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;

/** A Spring Boot application with Seawall's starter on its defaults. Spring Data Redis is here only as a peer. */
@EnableCaching
@EnableAutoConfiguration(
        exclude = {DataSourceAutoConfiguration.class, RedisAutoConfiguration.class, RedisReactiveAutoConfiguration.class
        })
public final class SeawallApplication {
    SeawallApplication() {}

    public static ConfigurableApplicationContext start(
            String redis, ApplicationContextInitializer<GenericApplicationContext> beans) {
        ConfigurableApplicationContext context = new SpringApplicationBuilder(SeawallApplication.class)
                .initializers(beans)
                .properties("seawall.redis=" + redis, "seawall.namespace=" + Setup.NAMESPACE)
                .web(WebApplicationType.NONE)
                .bannerMode(Banner.Mode.OFF)
                .run();
        Wait.until(
                "Seawall uses Redis",
                () -> context.getBean(Seawall.class).stats().usingRedis());
        return context;
    }

    static Shop shop(Setup<Product> setup, @Nullable DataSource database) {
        var context = start(setup.redis(), beans -> AnnotatedShop.addBeans(beans, setup.source(), database));
        Seawall seawall = context.getBean(Seawall.class);
        return new AnnotatedShop(context, () -> SeawallNode.drain(seawall), () -> {});
    }
}
