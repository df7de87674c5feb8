package dev.seawall.internal.generation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.support.Fleet;
import dev.seawall.support.Table;
import dev.seawall.support.TwoNodes;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A deploy changes the fields of a key's class, and with them the key's text. */
class KeyDeployTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    record Before(long id) {}

    record After(long id, String region) {}

    private final Table table = new Table();

    private <K> SeawallCache<K, String> deploy(Seawall node, Class<K> key) {
        SeawallCache<K, String> cache = node.cache("rows", key, String.class).build(any -> table.load(1L));
        Fleet.awaitRedis(node);
        return cache;
    }

    private Seawall node() {
        return fleet.node(TwoNodes.patient(fleet.builder()));
    }

    @Test
    void oldAndNewNodesSeeEachOthersWrites() {
        table.put(1, "first");
        SeawallCache<Before, String> old = deploy(node(), Before.class);
        old.get(new Before(1));
        SeawallCache<After, String> next = deploy(node(), After.class);
        After key = new After(1, "eu");

        for (int round = 0; round < 3; round++) {
            String byNew = "new " + round;
            next.write(key, () -> table.put(1, byNew));
            await().until(() -> byNew.equals(old.get(new Before(1))) && byNew.equals(next.get(key)));

            String byOld = "old " + round;
            old.write(new Before(1), () -> table.put(1, byOld));
            await().until(() -> byOld.equals(old.get(new Before(1))) && byOld.equals(next.get(key)));
        }
    }

    @Test
    void aRollbackLongAfterwardsFindsNoneOfItsOldEntries() {
        table.put(1, "first");
        Seawall first = node();
        deploy(first, Before.class).get(new Before(1));
        retire(first);

        Seawall second = node();
        deploy(second, After.class).write(new After(1, "eu"), () -> table.put(1, "second"));
        retire(second);

        assertThat(deploy(node(), Before.class).get(new Before(1))).isEqualTo("second");
    }

    @Test
    void nodesOfOneVersionEvictOnlyTheKeyThatIsWritten() {
        table.put(1, "first");
        SeawallCache<Before, String> one = deploy(node(), Before.class);
        one.get(new Before(1));
        SeawallCache<Before, String> other = deploy(node(), Before.class);

        other.invalidate(new Before(2));
        other.get(new Before(1));
        assertThat(table.loads()).isEqualTo(1);
    }

    /** Closes a node, and removes its declarations as five minutes would. */
    private void retire(Seawall node) {
        await().until(() -> !keyDeclarations().isEmpty());
        fleet.kill(node);
        keyDeclarations().forEach(field -> fleet.redis().call("HDEL", "seawall::generations", field));
    }

    private List<String> keyDeclarations() {
        return ((List<?>) fleet.redis().call("HKEYS", "seawall::generations"))
                .stream()
                        .map(String::valueOf)
                        .filter(field -> field.contains("\tkeys:"))
                        .toList();
    }
}
