package dev.seawall.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.SeawallCache;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

class OldRowsTest extends OutboxFixture {
    /** From dumps of what a node of 0.1.0 left when it could not reach Redis, with the times set to long ago. */
    private static final String TABLE = """
            CREATE TABLE old_outbox (id BIGINT NOT NULL PRIMARY KEY, format SMALLINT NOT NULL,
              namespace VARCHAR(200) NOT NULL, kind VARCHAR(5) NOT NULL, name VARCHAR(200) NOT NULL,
              key_text VARCHAR(128), stored_at BIGINT NOT NULL, due_at BIGINT NOT NULL)""";

    private static final String ROWS = """
            INSERT INTO old_outbox VALUES
              (3738938699305632009, 1, 'upgraded', 'KEY', 'products', '1', 0, 1500),
              (3738938699305632010, 1, 'upgraded', 'KEY', 'skus', 'a%20b,7', 0, 500),
              (3738938699305632011, 1, 'upgraded', 'CACHE', 'cleared', NULL, 0, 500),
              (2528912144932844560, 1, 'upgraded', 'TAG', 'sale', NULL, 0, 500)""";

    record Sku(String tenant, long id) {}

    @Override
    String startDatabase() {
        return "jdbc:h2:mem:old;DB_CLOSE_DELAY=-1";
    }

    @Override
    void stopDatabase() {}

    @Test
    void rowsThatVersion010LeftInItsTableAreDelivered() throws SQLException {
        namespace = "upgraded";
        Shop.update(pool, TABLE);
        Shop shop = shop(redis.uri(), outbox -> outbox.table("old_outbox"));
        SeawallCache<Long, String> products = warmProducts(shop);
        SeawallCache<Long, String> cleared = shop.cache("cleared").build(shop::load);
        SeawallCache<Long, String> tagged =
                shop.cache("tagged").tags(id -> List.of("sale")).build(shop::load);
        SeawallCache<Sku, String> skus =
                shop.seawall.cache("skus", Sku.class, String.class).build(sku -> shop.load(1));
        Sku sku = new Sku("a b", 7);
        assertThat(List.of(cleared.get(1L), tagged.get(1L), skus.get(sku))).containsOnly("old");
        Shop.update(pool, "UPDATE product SET name = 'new'");

        Shop.update(pool, ROWS);

        List.of(products, cleared, tagged).forEach(cache -> awaitNew(cache, 1));
        await().until(() -> skus.get(sku).equals("new"));
        await().until(() -> Shop.query(pool, "SELECT id FROM old_outbox").isEmpty());
        assertThat(products.get(2L)).isEqualTo("old");
    }
}
