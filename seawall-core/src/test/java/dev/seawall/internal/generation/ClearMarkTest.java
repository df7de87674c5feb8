package dev.seawall.internal.generation;

import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.Internals;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.WriteScope;
import dev.seawall.support.Fleet;
import dev.seawall.support.Table;
import dev.seawall.testkit.FaultProxy;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A clear that is named before its commit. */
class ClearMarkTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    final Table table = new Table().with(1, "old");

    /** With many caches, nodes read only the log of the hash. The read has no loader, so no reload mends the entry. */
    @ParameterizedTest
    @ValueSource(ints = {0, 40})
    void anotherNodeMakesTheClearOfAWriterThatDies(int otherCaches) {
        Seawall node = fleet.node();
        SeawallCache<Long, String> reader = rows(node).build(table);
        IntStream.range(0, otherCaches)
                .forEach(each -> node.cache("other" + each, Long.class, String.class)
                        .build()
                        .getIfPresent(1L));
        FaultProxy link = fleet.link();
        Seawall dying = fleet.node(Internals.withMarkTerm(Seawall.builder().redis(link.uri()), ofMillis(500)));
        reader.get(1L);
        fleet.awaitFills();

        try (WriteScope write = dying.beginWrite()) {
            write.clear(rows(dying).build());
            link.refuse();
            table.put(1, "new");

            await().until(() -> reader.getIfPresent(1L) == null);
            assertThat(reader.get(1L)).isEqualTo("new");
            assertThat(hasMark()).isFalse();
            link.restore();
            Fleet.awaitRedis(dying);
        }
    }

    @Test
    void aLiveWriterRenewsItsMarkAndItsClearRemovesIt() {
        Seawall writer = fleet.node(Internals.withMarkTerm(fleet.builder(), ofMillis(2400)));
        SeawallCache<Long, String> cache = rows(writer).build(table);

        try (WriteScope write = writer.beginWrite()) {
            write.clear(cache);
            String field = marks().findFirst().orElseThrow();
            Object firstEnd = fleet.redis().call("HGET", "seawall::generations", field);

            await().until(() -> !firstEnd.equals(fleet.redis().call("HGET", "seawall::generations", field)));
            assertThat(hasMark()).isTrue();
        }

        assertThat(hasMark()).isFalse();
    }

    private boolean hasMark() {
        return marks().findAny().isPresent();
    }

    private Stream<String> marks() {
        return ((List<?>) fleet.redis().call("HKEYS", "seawall::generations"))
                .stream().map(String::valueOf).filter(field -> field.startsWith("p:"));
    }
}
