package dev.seawall.internal.filter;

import dev.seawall.internal.generation.Generations;
import dev.seawall.internal.generation.HashSnapshot;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The key filters of one cache, as one read of the generations hash found them. Writers add to both.
 *
 * @param generation the cache's generation in that read
 * @param bornAt the local instant at which the build of the one in use began
 * @param builds the ids of both builds, as far as they exist
 */
record Filters(
        @Nullable HashSnapshot source,
        int generation,
        @Nullable Geometry inUse,
        long bornAt,
        @Nullable Geometry building,
        List<Long> builds) {
    static final Filters NONE = new Filters(null, 0, null, 0, null, List.of());

    static Filters parse(HashSnapshot source, String cache) {
        Map<String, String> fields = source.fields();
        Geometry inUse = Geometry.parse(fields.get("f:" + cache));
        Geometry building = Geometry.parse(fields.get("b:" + cache));
        long bornAt = inUse == null ? 0 : source.link().toLocal(inUse.build().bornAt());
        List<Long> builds = Stream.of(inUse, building)
                .filter(Objects::nonNull)
                .map(each -> each.build().id())
                .toList();
        return new Filters(source, Generations.idOf(fields, cache), inUse, bornAt, building, builds);
    }

    List<Geometry> all() {
        return Stream.of(inUse, building).filter(Objects::nonNull).toList();
    }
}
