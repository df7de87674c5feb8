package dev.seawall.internal.generation;

import dev.seawall.internal.redis.Link;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The key filters that a cache's writers add to.
 *
 * @param bornAt the local instant at which the build of the one in use began
 */
public record Filters(
        @Nullable Geometry inUse, long bornAt, @Nullable Geometry building) {
    static final Filters NONE = new Filters(null, 0, null);

    static Filters parse(Map<String, String> fields, String cache, Link link) {
        Geometry inUse = Geometry.parse(fields.get("f:" + cache));
        Geometry building = Geometry.parse(fields.get("b:" + cache));
        return new Filters(inUse, inUse == null ? 0 : link.toLocal(inUse.build().bornAt()), building);
    }

    public List<Geometry> all() {
        return Stream.of(inUse, building).filter(Objects::nonNull).toList();
    }
}
