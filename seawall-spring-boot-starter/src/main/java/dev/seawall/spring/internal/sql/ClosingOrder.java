package dev.seawall.spring.internal.sql;

import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Function;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/** A closed node refuses tracked writes, and a bean may write as it is destroyed. */
final class ClosingOrder {
    private ClosingOrder() {}

    /** Has the node closed after the beans that use the data sources, but for those that it needs itself. */
    static void closeAfterUsers(ConfigurableListableBeanFactory beans, String node, Collection<String> sources) {
        Set<String> users = new HashSet<>();
        sources.forEach(source -> collect(source, beans::getDependentBeans, users));
        Set<String> needed = new HashSet<>(sources);
        collect(node, beans::getDependenciesForBean, needed);
        users.stream()
                .filter(user -> !needed.contains(user) && !user.equals(node))
                .forEach(user -> beans.registerDependentBean(node, user));
        sources.forEach(source -> beans.registerDependentBean(source, node));
    }

    private static void collect(String bean, Function<String, String[]> next, Set<String> found) {
        for (String each : next.apply(bean)) {
            if (found.add(each)) {
                collect(each, next, found);
            }
        }
    }
}
