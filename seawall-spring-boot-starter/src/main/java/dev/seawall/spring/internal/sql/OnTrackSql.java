package dev.seawall.spring.internal.sql;

import dev.seawall.spring.SeawallProperties;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.util.ClassUtils;

/** Matches if a cache has {@code track-sql}, and stops the start if that cannot work. */
final class OnTrackSql implements Condition {
    private static final String MODULE = "dev.seawall.sql.TrackedDataSource";

    @Override
    public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
        Binder binder = Binder.get(context.getEnvironment());
        String property = propertyThatTracks(binder);
        if (property == null) {
            return false;
        }
        if (!ClassUtils.isPresent(MODULE, context.getClassLoader())) {
            throw new InvalidConfigurationPropertyValueException(
                    property, true, "SQL tracking needs the dependency dev.seawall:seawall-sql. Add it.");
        }
        if (!binder.bind("seawall.observe-data-sources", Boolean.class).orElse(true)) {
            throw new InvalidConfigurationPropertyValueException(
                    property,
                    true,
                    "SQL tracking must see the data sources. Remove seawall.observe-data-sources=false.");
        }
        return true;
    }

    private static @Nullable String propertyThatTracks(Binder binder) {
        Stream<Map.Entry<String, SeawallProperties.Cache>> named = binder
                .bind("seawall.caches", Bindable.mapOf(String.class, SeawallProperties.Cache.class))
                .orElse(Map.of())
                .entrySet()
                .stream();
        return binder.bind("seawall.defaults.track-sql", Boolean.class).orElse(false)
                ? "seawall.defaults.track-sql"
                : named.filter(cache -> Boolean.TRUE.equals(cache.getValue().trackSql()))
                        .map(cache -> "seawall.caches." + cache.getKey() + ".track-sql")
                        .findFirst()
                        .orElse(null);
    }
}
