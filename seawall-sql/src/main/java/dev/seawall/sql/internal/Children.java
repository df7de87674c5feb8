package dev.seawall.sql.internal;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Lists a node's children from its fields. The library's visitors skip clauses, and a skipped subquery goes stale. */
final class Children {
    private static final String PARSER = net.sf.jsqlparser.parser.CCJSqlParser.class.getPackageName();
    private static final String LIBRARY = net.sf.jsqlparser.JSQLParserException.class.getPackageName();

    private static final ClassValue<List<Field>> FIELDS = new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
            List<Field> fields = new ArrayList<>();
            for (Class<?> c = type; c != null && isNode(c); c = c.getSuperclass()) {
                for (Field field : c.getDeclaredFields()) {
                    if (!Modifier.isStatic(field.getModifiers())
                            && !field.getType().isPrimitive()) {
                        field.setAccessible(true);
                        fields.add(field);
                    }
                }
            }
            return fields;
        }
    };

    private Children() {}

    static List<Object> of(Object node) {
        List<@Nullable Object> children = new ArrayList<>();
        if (node instanceof Collection<?> elements) {
            children.addAll(elements);
        } else if (node instanceof Object[] elements) {
            children.addAll(Arrays.asList(elements));
        } else if (node instanceof Map<?, ?> map) {
            children.addAll(map.entrySet());
        } else if (node instanceof Map.Entry<?, ?> entry) {
            children.add(entry.getKey());
            children.add(entry.getValue());
        }
        try {
            for (Field field : FIELDS.get(node.getClass())) {
                children.add(field.get(node));
            }
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
        return children.stream().filter(Objects::nonNull).toList();
    }

    private static boolean isNode(Class<?> type) {
        return type.getName().startsWith(LIBRARY) && !type.getName().startsWith(PARSER) && !type.isEnum();
    }
}
