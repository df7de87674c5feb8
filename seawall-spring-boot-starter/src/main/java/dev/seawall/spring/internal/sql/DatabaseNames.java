package dev.seawall.spring.internal.sql;

import dev.seawall.Seawall;
import dev.seawall.sql.TrackedDataSource;
import java.util.List;
import java.util.Map;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.core.env.Environment;

/** The names that the application gives its databases. They are needed before the properties are a bean. */
record DatabaseNames(Map<String, String> byBean) {
    private static final String PROPERTY = "seawall.database-names";

    static DatabaseNames of(Environment environment) {
        return new DatabaseNames(Binder.get(environment)
                .bind(PROPERTY, Bindable.mapOf(String.class, String.class))
                .orElse(Map.of()));
    }

    void attach(TrackedDataSource source, String beanName, Seawall node) {
        String name = byBean.getOrDefault(beanName, "");
        if (name.isBlank()) {
            source.attach(node);
        } else {
            source.attach(node, name);
        }
    }

    /** A misspelt bean would keep its default name here, and miss the writes of services that spell it right. */
    void requireBeansAmong(List<String> dataSources) {
        byBean.forEach((bean, name) -> {
            if (!dataSources.contains(bean)) {
                throw new InvalidConfigurationPropertyValueException(
                        PROPERTY + "." + bean,
                        name,
                        "No DataSource bean has this name. There are " + dataSources + ".");
            }
        });
    }
}
