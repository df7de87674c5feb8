package dev.seawall.cdc;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.SeawallException;
import dev.seawall.testkit.FaultProxy;
import dev.seawall.testkit.RedisExtension;
import dev.seawall.testkit.RedisServer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(RedisExtension.class)
class SettingsTest {
    @Test
    void badSettingsAreRefusedAtOnce(RedisServer redis) {
        try (Seawall seawall = Seawall.connect(redis.uri())) {
            SeawallCache<Double, String> cache =
                    seawall.cache("c", Double.class, String.class).build(key -> "");
            ChangeCapture.Builder builder = ChangeCapture.builder(seawall, "shop");

            assertRefused(() -> ChangeCapture.builder(seawall, "Shop; DROP"), "lower-case letters");
            assertRefused(builder::start, "No database is set");
            assertRefused(() -> builder.map(TableMapping.of("products")), "has no rule");
            assertRefused(() -> builder.lease(ofMillis(1)), "lease");
            assertRefused(() -> builder.connectionSetting("snapshot.mode", "initial"), "no connection setting");
            assertRefused(() -> TableMapping.of("shop."), "no table's name");
            assertRefused(() -> TableMapping.of("t").key(cache, "id", Double.class), "java.lang.Double");
            assertRefused(
                    () -> builder.database("jdbc:postgresql://127.0.0.1/shop", "u", "p")
                            .start(),
                    "No table is mapped");
        }
    }

    @Test
    void aDatabaseThatCannotBeReachedIsNamedWithoutItsPassword(RedisServer redis, FaultProxy closed) {
        closed.refuse();
        String url = "jdbc:postgresql://127.0.0.1:" + closed.port() + "/shop";
        try (Seawall seawall = Seawall.connect(redis.uri())) {
            ChangeCapture.Builder builder = ChangeCapture.builder(seawall, "shop")
                    .database(url + "?user=u&password=secret")
                    .map(TableMapping.of("t")
                            .clear(seawall.cache("c", Long.class, String.class).build(key -> "")));

            assertThatThrownBy(builder::start)
                    .isInstanceOf(SeawallException.class)
                    .hasMessageContaining("Cannot check " + url)
                    .hasMessageNotContaining("secret");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "jdbc:h2:mem:shop;password=secret",
                "jdbc:postgresql://one,two/shop?user=u&password=secret",
                "jdbc:mysql://u:secret@db/shop",
                "jdbc:mysql://db/?user=u&password=secret",
                "jdbc:mysql://db/shop?password=secret",
                "jdbc:postgresql://db/shop?user=u&password=%secret",
                "jdbc:mariadb://db/shop?user=u&password=secret&useSSL=true"
            })
    void aUrlThatCannotBeUsedIsRefusedWithoutBeingQuoted(String url) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new Database(url, Map.of()))
                .withMessageNotContaining("secret")
                .withNoCause();
    }

    @Test
    void theUrlsTlsModeReachesTheReader() {
        assertThat(new Database("jdbc:postgresql://[::1]/shop?ssl=true&user=u&password=a%26b", Map.of())
                        .connectorSettings())
                .contains(
                        entry("database.sslmode", "verify-full"),
                        entry("database.port", "5432"),
                        entry("database.password", "a&b"));
        assertThat(new Database("jdbc:mysql://db:1/shop?sslMode=VERIFY_CA&user=u", Map.of()).connectorSettings())
                .containsEntry("database.ssl.mode", "verify_ca");
    }

    @Test
    void aNumberThatDoesNotFitOrAColumnThatIsNotNamedIsNotRead() {
        ColumnValues cells = new ColumnValues();
        cells.put("id", 1L << 40, null, "postgresql");
        cells.put("other", 1, null, "postgresql");
        cells.put("large", "__debezium_unavailable_value", null, "postgresql");
        Row row = cells.readings(List.of("ID", "large")).get(0);

        assertThat(row.get("Id", String.class)).isEqualTo("1099511627776");
        assertRefused(() -> row.get("id", Integer.class), "id cannot be read as Integer");
        assertRefused(() -> row.get("other", Integer.class), "names only [ID, large]");
        assertRefused(() -> row.get("large", String.class), "no value of the column large");
    }

    @Test
    void paddingIsNoPartOfANumberAndBytesThatAreNoTextAreNotReadAsText() {
        ColumnValues cells = new ColumnValues();
        cells.put("code", "42   ", null, "postgresql");
        cells.put("packed", new byte[] {0x3f, (byte) 0xe0, 0x4f}, null, "postgresql");
        Row row = cells.readings(List.of("code", "packed")).get(0);

        assertRefused(() -> row.get("packed", String.class), "packed cannot be read as String");
        assertThat(row.get("code", Long.class)).isEqualTo(42);
    }

    @Test
    void whatFingerprintsAreMadeOfReadsAsInVersion010() {
        assertThat(new Sql.ResultRow(Map.of("attnum", "1"))).hasToString("Line[cells={attnum=1}]");
        assertThat(new Rule.Cascade("orders", List.of("id"), true, false).describe())
                .isEqualTo("Cascade[cache=orders, columns=[id], onDelete=true, onUpdate=false]");
    }

    private static void assertRefused(Runnable call, String cause) {
        assertThatIllegalArgumentException().isThrownBy(call::run).withMessageContaining(cause);
    }
}
