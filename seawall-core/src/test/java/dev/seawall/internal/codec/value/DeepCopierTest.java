package dev.seawall.internal.codec.value;

import static dev.seawall.internal.value.SerializedPartsTest.page;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.Serializable;
import java.math.BigDecimal;
import java.sql.Timestamp;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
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
        Object extra;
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

        Supplier<Order> copies = copiesOf(order);
        Order copy = copies.get();

        assertThat(copy.first).isSameAs(copy.lines.get(0));
        assertThat(copy.parent).isSameAs(copy);
        assertThat(copies.get()).isNotSameAs(copy);
        assertThat(copies.get().name).isSameAs(copy.name);
    }

    @Test
    void sortedCollectionsArraysViewsAndRecordsAreCopiedWithoutDecoding() {
        Order order = order();
        order.labels = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        order.labels.add("x");
        order.note = new Note(new ArrayList<>(List.of("x")));
        order.byName = Collections.unmodifiableMap(new TreeMap<>(order.byName));
        order.extra = new Object[] {new int[] {1}, List.of(new Line()), Optional.of(new Line())};
        Supplier<Order> copies = copiesOf(order);

        Order changed = copies.get();
        changed.labels.clear();
        changed.note.words().clear();
        changed.byName.get("a").quantity = 9;
        Object[] extra = (Object[]) changed.extra;
        ((int[]) extra[0])[0] = 9;
        ((Line) ((List<?>) extra[1]).get(0)).quantity = 9;
        ((Line) ((Optional<?>) extra[2]).orElseThrow()).quantity = 9;

        assertThat(DeepEquals.forBinary().compare(order, copies.get())).isNull();
        assertThat(copies.get().name).isSameAs(changed.name);
    }

    /** Like Spring's LinkedCaseInsensitiveMap, whose inner map calls back to it. */
    static final class Row implements Serializable {
        int puts;

        final Map<String, Line> cells = new LinkedHashMap<>() {
            @Override
            protected boolean removeEldestEntry(Map.Entry<String, Line> eldest) {
                return ++puts < 0;
            }
        };
    }

    @Test
    void aSubclassOfAListOrAMapKeepsItsFieldsAndItsOwner() {
        Row row = new Row();
        row.cells.put("a", new Line());
        Order order = order();
        order.extra = new ArrayList<>(List.of(row, page()));
        Supplier<Order> copies = copiesOf(order);

        Order changed = copies.get();
        Row changedRow = (Row) ((List<?>) changed.extra).get(0);
        changedRow.cells.get("a").quantity = 9;
        changedRow.cells.put("b", new Line());

        assertThat(changedRow.puts).isEqualTo(2);
        assertThat(DeepEquals.forBinary().compare(order, copies.get())).isNull();
        assertThat(copies.get().name).isSameAs(changed.name);
    }

    /** Like Guava's ImmutableList, which writes another object in its place. */
    static final class Frozen extends AbstractList<Line> implements Serializable {
        private final Line[] lines;

        Frozen(Line[] lines) {
            this.lines = lines;
        }

        @Override
        public Line get(int index) {
            return lines[index];
        }

        @Override
        public int size() {
            return lines.length;
        }

        Object writeReplace() {
            return new FrozenForm(lines);
        }
    }

    static final class FrozenForm implements Serializable {
        private final Line[] lines;

        FrozenForm(Line[] lines) {
            this.lines = lines;
        }

        Object readResolve() {
            return new Frozen(lines);
        }
    }

    record Basket(List<Line> lines) {
        Basket {
            lines = Collections.unmodifiableList(new Frozen(lines.toArray(Line[]::new)));
        }
    }

    @Test
    void aValueWhoseTemplateCannotMakeACopyIsDecoded() {
        Order order = order();
        order.extra = new Basket(List.of(new Line()));
        Supplier<Order> copies = copiesOf(order);

        ((Basket) copies.get().extra).lines().get(0).quantity = 9;

        assertThat(((Basket) copies.get().extra).lines().get(0).quantity).isZero();
    }

    @Test
    void whatNoTemplateCoversIsDecoded() {
        Order order = order();
        order.extra = new AtomicLong(1);
        Supplier<Order> copies = copiesOf(order);

        ((AtomicLong) copies.get().extra).set(9);

        assertThat((AtomicLong) copies.get().extra).hasValue(1);
        assertThat(copies.get().name).isNotSameAs(copies.get().name);
    }

    public static final class Parts extends ArrayList<Object> {
        Parts(Object... parts) {
            super(List.of(parts));
        }
    }

    @Test
    void aListInASerializedPartStaysAViewOfItsArray() {
        String[] words = {"a"};
        Order order = order();
        order.extra = new Parts(words, Arrays.asList(words));

        Parts copy = (Parts) copiesOf(order).get().extra;
        ((String[]) copy.get(0))[0] = "b";

        assertThat(copy.get(1)).isEqualTo(List.of("b"));
    }

    @Test
    void aSetThatHashesItsOwnerIsDecodedSinceItMustBeFilledLast() {
        Order order = order();
        Set<Object> owners = new HashSet<>();
        order.extra = owners;
        owners.add(List.of(order));
        Supplier<Order> copies = copiesOf(order);

        Order copy = copies.get();

        assertThat(((Set<?>) copy.extra).contains(List.of(copy))).isTrue();
        assertThat(copies.get().name).isNotSameAs(copy.name);
    }

    @Test
    void aDeepValueIsDecodedSinceTracingItCouldOverflowTheStack() {
        String name = "kettle";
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
    void aTemplateCountsInTheWeightAndIsNotKeptIfItIsTooHeavy() {
        Order order = order();
        for (int line = 0; line < 5000; line++) {
            order.lines.add(new Line());
        }
        byte[] plain = format.encode(order);
        Copier<Order> roomy = format.copierOf(plain);
        Copier<Order> cramped = format.copierOf(plain);

        assertThat(roomy.makeTemplate(1 << 20)).isGreaterThan(5000 * 64);
        assertThat(roomy.makeTemplate(1 << 20)).isZero();
        assertThat(cramped.makeTemplate(100_000)).isZero();

        assertThat(roomy.get().name).isSameAs(roomy.get().name);
        assertThat(cramped.get().name).isNotSameAs(cramped.get().name);
        assertThat(cramped.get().lines).hasSize(5002);
    }

    private Supplier<Order> copiesOf(Order order) {
        Copier<Order> copier = format.copierOf(format.encode(order));
        copier.makeTemplate(Long.MAX_VALUE);
        return copier;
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
