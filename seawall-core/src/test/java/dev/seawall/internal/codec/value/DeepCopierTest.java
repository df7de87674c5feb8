package dev.seawall.internal.codec.value;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.sql.Timestamp;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class DeepCopierTest {
    static class Stamped {
        Timestamp at = Timestamp.valueOf("2020-02-03 04:05:06.000000007");
    }

    static final class Line {
        int quantity;
    }

    static final class Nothing {}

    record Note(List<String> words) {}

    static final class Order extends Stamped {
        final String name;
        BigDecimal total;
        Line first;
        List<Line> lines = new ArrayList<>();
        Map<String, Line> byName = new HashMap<>();
        Set<String> labels = new HashSet<>();
        byte[] photo = {1, 2};
        Nothing nothing = new Nothing();
        Note note;
        Order parent;
        transient List<String> scratch = new ArrayList<>();

        Order() {
            this(null);
        }

        Order(String name) {
            this.name = name;
        }
    }

    private final ValueFormat<Order> format = Formats.of(Order.class);

    @Test
    void copiesShareWhatIsImmutableAndNothingElse() {
        Supplier<Order> copies = copiesOf(order());

        Order changed = copies.get();
        changed.lines.get(0).quantity = 9;
        changed.lines.add(new Line());
        changed.byName.get("a").quantity = 9;
        changed.labels.clear();
        changed.photo[0] = 9;
        changed.at.setNanos(9);
        changed.scratch.add("mine");

        assertThat(copies.get())
                .usingRecursiveComparison()
                .withStrictTypeChecking()
                .isEqualTo(order());
        assertThat(copies.get().name).isSameAs(changed.name);
    }

    @Test
    void aPartThatIsReachedTwiceStaysOneObject() {
        Order order = order();
        order.first = order.lines.get(0);
        order.parent = order;

        Order copy = copiesOf(order).get();

        assertThat(copy.first).isSameAs(copy.lines.get(0));
        assertThat(copy.parent).isSameAs(copy);
    }

    @Test
    void whatNoStencilCoversIsDecoded() {
        Order sorted = order();
        sorted.labels = new TreeSet<>(Set.of("x"));
        Order noted = order();
        noted.note = new Note(new ArrayList<>(List.of("x")));
        Supplier<Order> ofSorted = copiesOf(sorted);
        Supplier<Order> ofNoted = copiesOf(noted);

        ofSorted.get().labels.clear();
        ofNoted.get().note.words().clear();

        assertThat(ofSorted.get().labels).isInstanceOf(TreeSet.class).containsExactly("x");
        assertThat(ofNoted.get().note.words()).containsExactly("x");
    }

    @Test
    void aDeepValueIsDecodedSinceTracingItCouldOverflowTheStack() {
        // Long, so that the value is not refused for its many small parts.
        String name = "kettle".repeat(50);
        Order order = order();
        for (int depth = 0; depth < 100; depth++) {
            Order child = new Order(name);
            child.parent = order;
            order = child;
        }
        Supplier<Order> copies = copiesOf(order);

        assertThat(copies.get().name).isEqualTo(name).isNotSameAs(copies.get().name);
    }

    @Test
    void aValueOfManyTinyPartsIsDecodedSinceItsStencilWouldOutweighItsEstimate() {
        Order order = order();
        for (int line = 0; line < 500; line++) {
            order.lines.add(new Line());
        }
        Supplier<Order> copies = copiesOf(order);

        assertThat(copies.get().lines).hasSize(502);
        assertThat(copies.get().name).isNotSameAs(copies.get().name);
    }

    private Supplier<Order> copiesOf(Order order) {
        return format.copierOf(format.encode(order), true);
    }

    private static Order order() {
        Order order = new Order("kettle");
        order.total = new BigDecimal("1.50");
        order.lines.add(new Line());
        order.lines.add(null);
        order.byName.put("a", new Line());
        order.labels.add("gift");
        return order;
    }
}
