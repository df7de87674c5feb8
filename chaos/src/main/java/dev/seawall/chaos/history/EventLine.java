package dev.seawall.chaos.history;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import java.lang.reflect.RecordComponent;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** An event as a line of words, its type and then its fields, so that a history can be searched with grep. */
final class EventLine {
    private static final Map<String, Class<?>> TYPES =
            Stream.of(Event.class.getPermittedSubclasses()).collect(toMap(Class::getSimpleName, type -> type));

    private static final ClassValue<RecordComponent[]> FIELDS = new ClassValue<>() {
        @Override
        protected RecordComponent[] computeValue(Class<?> type) {
            return type.getRecordComponents();
        }
    };

    private EventLine() {}

    static String format(Event event) {
        StringJoiner line = new StringJoiner(" ").add(event.getClass().getSimpleName());
        try {
            for (RecordComponent field : FIELDS.get(event.getClass())) {
                Object value = field.getAccessor().invoke(event);
                line.add(field.getName() + "="
                        + (value instanceof List<?> list
                                ? list.stream().map(String::valueOf).collect(joining(","))
                                : URLEncoder.encode(value.toString(), UTF_8)));
            }
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
        return line.toString();
    }

    static Event parse(String line) {
        String[] words = line.split(" ", -1);
        Class<?> type = TYPES.get(words[0]);
        if (type == null || FIELDS.get(type).length != words.length - 1) {
            throw new IllegalArgumentException("Not an event: " + line);
        }
        RecordComponent[] fields = FIELDS.get(type);
        Object[] values = new Object[fields.length];
        Arrays.setAll(values, i -> value(fields[i].getType(), words[i + 1].substring(words[i + 1].indexOf('=') + 1)));
        try {
            return (Event) type.getConstructors()[0].newInstance(values);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    private static Object value(Class<?> type, String text) {
        return switch (type.getSimpleName()) {
            case "int" -> Integer.valueOf(text);
            case "long" -> Long.valueOf(text);
            case "boolean" -> Boolean.valueOf(text);
            case "Style" -> Event.Style.valueOf(text);
            case "Outcome" -> Event.Outcome.valueOf(text);
            case "Remedy" -> Event.Remedy.valueOf(text);
            case "TestCache" -> TestCache.valueOf(text);
            case "List" ->
                Stream.of(text.split(",", -1))
                        .filter(item -> !item.isEmpty())
                        .map(Integer::valueOf)
                        .toList();
            default -> URLDecoder.decode(text, UTF_8);
        };
    }
}
