package dev.seawall.spring.internal.cache;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.Invalidation;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.testkit.FaultProxy;
import dev.seawall.testkit.RedisServer;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RemoteEvictionsTest {
    @ParameterizedTest
    @ValueSource(ints = {1, RemoteEvictions.MAX_MISSED + 1})
    void evictionsThatRedisMissedAreSentAgainAndClearTheCacheOnlyIfThereAreTooMany(int count) {
        try (RedisServer redis = RedisServer.start();
                FaultProxy link = FaultProxy.to(redis);
                Seawall reader = Seawall.connect(redis.uri());
                Seawall writer = Seawall.connect(link.uri())) {
            SeawallCache<Long, String> rows =
                    reader.cache("rows", Long.class, String.class).build(id -> "row");
            rows.getAll(List.of(0L, -1L));
            link.refuse();
            await().until(() -> !writer.stats().usingRedis());

            new RemoteEvictions(() -> writer, () -> null, () -> null)
                    .send(IntStream.range(0, count)
                            .mapToObj(id -> Invalidation.ofKey("rows", String.valueOf(id)))
                            .toList());
            link.restore();

            await().until(() -> rows.getIfPresent(0L) == null);
            await().untilAsserted(() -> assertThat(rows.getIfPresent(-1L)).isEqualTo(count == 1 ? "row" : null));
        }
    }
}
