package dev.seawall.chaos.history;

import java.util.List;
import java.util.stream.Stream;

/** The locks, atomic values and counters of the workload. Each kind has these names. */
public final class SharedObjects {
    public static final List<String> NAMES = List.of("a", "b", "c");

    private SharedObjects() {}

    public static Stream<String> redisKeys() {
        return NAMES.stream()
                .flatMap(name -> Stream.of("lock:" + name, "atomic:" + name, "counter:{" + name + "}"))
                .map(key -> TestCache.NAMESPACE + "::" + key);
    }
}
