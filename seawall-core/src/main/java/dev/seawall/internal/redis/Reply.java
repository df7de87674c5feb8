package dev.seawall.internal.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What Redis answered, and when the question was sent.
 *
 * @param watch reports the key's next change; null unless this read an existing key on a connection with tracking
 */
public record Reply(Link link, long sentAt, @Nullable Watch watch, List<Object> items) {
    public boolean isEmpty() {
        return items.isEmpty();
    }

    public byte[] bytes(int index) {
        return (byte[]) items.get(index);
    }

    public String text(int index) {
        return new String(bytes(index), UTF_8);
    }

    public long integer(int index) {
        return (Long) items.get(index);
    }

    public Map<String, String> fields() {
        Map<String, String> fields = new HashMap<>();
        for (int i = 0; i + 1 < items.size(); i += 2) {
            fields.put(text(i), text(i + 1));
        }
        return fields;
    }
}
