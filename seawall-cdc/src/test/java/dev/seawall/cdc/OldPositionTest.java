package dev.seawall.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.Seawall;
import dev.seawall.testkit.RedisServer;
import java.time.Duration;
import java.util.Set;
import org.junit.jupiter.api.Test;

class OldPositionTest {
    /** The hash in which 0.1.0 stored the position below, in Lua's escapes. */
    private static final String RESTORE = """
            return redis.call('HSET', KEYS[1], 'format', '1', 'written', '1798949574',
              'history', 't\\028\\092\\173\\251r\\163e--------',
              'value', 'objec\\244d\\004forma\\244in\\244\\001\\002origi\\238Strin\\231\\008server \\177' ..
                'poin\\244objec\\244\\039d\\002fil\\229Strin\\231\\013binlog.00000\\183offse\\244lon\\231\\002\\206I' ..
                'fingerprint\\243Set\\060String\\190\\015\\064\\001products=1f3\\225')""";

    @Test
    void aPositionThatVersion010StoredOpens() {
        try (RedisServer redis = RedisServer.start();
                Seawall node = Seawall.builder()
                        .redis(redis.uri())
                        .redisTimeout(Duration.ofSeconds(5))
                        .build()) {
            redis.call("EVAL", RESTORE, "1", "seawall::atomic:cdc:shop");

            assertThat(node.atomic("cdc:shop", Position.class).get())
                    .isEqualTo(new Position("server 1", new LogOffset("binlog.000007", 4711), Set.of("products=1f3a")));
        }
    }
}
