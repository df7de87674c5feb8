package dev.seawall.internal.codec.value;

import static dev.seawall.internal.codec.value.Formats.load;
import static dev.seawall.internal.codec.value.Formats.roundTrip;
import static dev.seawall.internal.codec.value.Formats.store;
import static dev.seawall.internal.value.SerializedPartsTest.page;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.seawall.Codec;
import dev.seawall.TypeToken;
import dev.seawall.UncacheableValue;
import dev.seawall.internal.codec.type.DeclaredType;
import dev.seawall.internal.value.Samples.Line;
import dev.seawall.internal.value.SerializedPartsTest.Page;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.Serializable;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.net.URI;
import java.net.URL;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.Collections;
import java.util.GregorianCalendar;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** Values that are more than their fields come back the same, or are not stored. */
@SuppressWarnings("serial")
class SerializedPartsTest {
    private final ValueFormat<Object> anything = Formats.of(Object.class);

    @SuppressWarnings("unchecked")
    private <T> T copy(T value) {
        return (T) roundTrip(anything, value);
    }

    private static <V> UncacheableValue refusalOf(ValueFormat<V> format, V value) {
        return catchThrowableOfType(UncacheableValueException.class, () -> format.encode(value))
                .report();
    }

    private static <V> ValueFormat<V> json(TypeToken<V> type) {
        return ValueFormat.of(type.type(), Codec.json(type), ValueSettings.defaults());
    }

    @Test
    void aListWithStateOfItsOwnKeepsItAndNeedsNoSerializableElements() {
        List<Line> copy = roundTrip(Formats.of(new TypeToken<List<Line>>() {}), page());
        assertThat(copy).containsExactly(new Line("a", 1));
        assertThat(((Page<Line>) copy).total).isEqualTo(95);
    }

    interface Interceptor {}

    public static final class QueriedPage extends ArrayList<String> {
        transient Interceptor interceptor;
        transient String cursor;
    }

    @Test
    void aListMayDropTheMachineryThatFilledItButNotItsData() {
        QueriedPage page = new QueriedPage();
        page.interceptor = new Interceptor() {};
        assertThat(copy(page)).isInstanceOf(QueriedPage.class);

        page.cursor = "next";
        assertThat(refusalOf(anything, page).path()).endsWith(".cursor");
    }

    record Link(URL target, Calendar seen, Class<?> kind) {}

    @Test
    void aRecordMayHoldAnySerializableClassOfTheJdk() throws Exception {
        Link link = new Link(URI.create("http://127.0.0.1/a?b").toURL(), new GregorianCalendar(2020, 1, 2), int.class);
        assertThat(roundTrip(Formats.of(Link.class), link)).isEqualTo(link);
    }

    static final class Price implements Serializable {
        final int units;
        transient int cents;

        Price(int units) {
            this.units = units;
            cents = 100 * units;
        }

        private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
            in.defaultReadObject();
            cents = 100 * units;
        }
    }

    @Test
    void readObjectRecomputesATransientField() {
        assertThat(roundTrip(Formats.of(Price.class), new Price(10)).cents).isEqualTo(1000);
    }

    static final class Resolved implements Serializable {
        private Object readResolve() {
            return Elsewhere.RESOLVED;
        }
    }

    static final class Elsewhere {
        static final Object RESOLVED = new Resolved();
    }

    static final class Level {
        static final Level HIGH = new Level();
        int rank = 9;
    }

    @Test
    void constantsStayThemselves() {
        assertThat(copy(Elsewhere.RESOLVED)).isSameAs(Elsewhere.RESOLVED);
        assertThat(copy(new ArrayList<>(List.of(Level.HIGH, Level.HIGH)))).allMatch(level -> level == Level.HIGH);
        assertThat(copy(new Level())).isNotSameAs(Level.HIGH);
    }

    static final class Settings {
        static final Settings CURRENT = new Settings();
        int version;
    }

    @Test
    void aConstantThatHoldsOtherDataByNowDoesNotStandInForTheStoredOne() {
        Settings.CURRENT.version = 1;
        byte[] stored = store(anything, Settings.CURRENT);
        Settings.CURRENT.version = 2;
        assertThat(((Settings) load(anything, stored)).version).isEqualTo(1);
    }

    static final class User implements Serializable {
        String name = "ann";
        transient String password;
    }

    record Team(List<User> users) {}

    @Test
    void aTransientFieldThatHoldsDataIsFoundInAnyValueAndNamedByItsPath() {
        ValueFormat<Team> format = Formats.of(Team.class);
        User user = new User();
        format.encode(new Team(List.of(user)));

        user.password = "secret";
        UncacheableValue refusal = refusalOf(format, new Team(List.of(new User(), user)));
        assertThat(refusal.path()).isEqualTo("SerializedPartsTest$Team.users[].password");
        assertThat(refusal.toString()).doesNotContain("secret");
    }

    static final class Memoizing {
        final String name = "a";
        private transient int hash;
        private transient String upper;

        public String getTitle() {
            upper = upper != null ? upper : name.toUpperCase(Locale.ROOT);
            return upper;
        }

        @Override
        public int hashCode() {
            hash = hash != 0 ? hash : name.hashCode();
            return hash;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Memoizing;
        }
    }

    @Test
    void aTransientFieldThatOnlyRemembersIsNoObstacle() {
        Memoizing value = new Memoizing();
        assertThat(value.getTitle()).isEqualTo("A");
        assertThat(copy(new HashSet<>(List.of(value)))).contains(value);
    }

    record Escaped(String html) {
        Escaped {
            html = html.replace("&", "&amp;");
        }
    }

    @Test
    void aRecordWhoseConstructorChangesItAgainIsNotStored() {
        assertThat(refusalOf(anything, new Escaped("a&b")).path()).endsWith(".html");
    }

    @Test
    void aRecordIsCheckedWithEveryValueAndNotOnlyTheFirst() {
        ValueFormat<List<Escaped>> format = Formats.of(new TypeToken<List<Escaped>>() {});
        assertThat(roundTrip(format, List.of(new Escaped("ab")))).containsExactly(new Escaped("ab"));

        assertThat(refusalOf(format, List.of(new Escaped("ab"), new Escaped("a&b")))
                        .path())
                .endsWith("[].html");
    }

    record EscapedInPlace(List<String> lines) {
        EscapedInPlace {
            lines.replaceAll(line -> line.replace("&", "&amp;"));
        }
    }

    @Test
    void aConstructorThatChangesItsArgumentIsCaughtAndNeverRunsOnTheCallersValue() {
        ValueFormat<EscapedInPlace> format = Formats.of(EscapedInPlace.class);
        EscapedInPlace harmless = new EscapedInPlace(new ArrayList<>(List.of("ab")));
        assertThat(roundTrip(format, harmless)).isEqualTo(harmless);

        EscapedInPlace escaped = new EscapedInPlace(new ArrayList<>(List.of("a&b")));
        assertThat(refusalOf(format, escaped).path()).contains("EscapedInPlace.lines");
        assertThat(escaped.lines()).containsExactly("a&amp;b");
    }

    static final class Amount implements Serializable {
        long cents = 100;
    }

    record Taxed(List<Amount> prices) {
        Taxed {
            prices.forEach(price -> price.cents += 20);
        }
    }

    @Test
    void aConstructorNeverRunsOnTheCallersValueInsideASerializedImmutableList() {
        Taxed taxed = new Taxed(List.of(new Amount()));

        Throwable refusal = catchThrowable(() -> Formats.of(Taxed.class).encode(taxed));

        assertThat(taxed.prices().get(0).cents).isEqualTo(120);
        assertThat(refusal).isInstanceOf(UncacheableValueException.class);
    }

    record Stock(int count) {
        Stock {
            if (count < 0) {
                throw new IllegalArgumentException();
            }
            count = count == 1 ? -1 : count;
        }
    }

    @Test
    void aRecordThatItsOwnConstructorWouldRefuseIsNotStored() {
        assertThat(copy(new Stock(5))).isEqualTo(new Stock(5));
        assertThat(refusalOf(anything, new Stock(1)).reason()).contains("refused it");
    }

    @Test
    void aClassWhoseOwnSerializationLosesDataIsStoredByItsFields() {
        ObjectNode node = JsonNodeFactory.instance.objectNode().put("id", 5L).put("price", new BigDecimal("1.5"));
        node.putArray("tags").addNull().add(true).add(new byte[] {1});
        assertThat(copy(node).get("id").isLong()).isTrue();
        assertThat(copy(node)).isEqualTo(node);
    }

    static final class Folder implements Serializable {
        final Page<Folder> children = new Page<>();
        final Page<Folder> parents = new Page<>();
    }

    @Test
    void aCycleThroughSerializedPartsIsKept() {
        Folder root = new Folder();
        Folder child = new Folder();
        root.children.add(child);
        child.parents.add(root);
        child.children.add(child);

        Folder copy = copy(root);
        Folder childOfCopy = copy.children.get(0);
        assertThat(childOfCopy.parents.get(0)).isSameAs(copy);
        assertThat(childOfCopy.children.get(0)).isSameAs(childOfCopy);
    }

    record Holder(Object part) {}

    @Test
    void lambdasAndProxiesAreNeverStored() {
        Object proxy = Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Serializable.class}, (self, method, arguments) -> 0);
        Runnable lambda = (Runnable & Serializable) () -> {};
        assertThat(refusalOf(anything, new Holder(proxy)).reason()).contains("proxy");
        assertThat(refusalOf(anything, new Holder(lambda)).reason()).contains("lambda");
        assertThat(refusalOf(anything, new Holder(new AtomicReference<>(lambda)))
                        .path())
                .endsWith("Holder.part[]");
    }

    static final class Service {
        final String password = UUID.randomUUID().toString();

        final class Result implements Serializable {
            @Override
            public String toString() {
                return password;
            }
        }
    }

    @Test
    void anInnerClassDoesNotTakeItsCreatorToRedis() {
        assertThat(refusalOf(anything, new Service().new Result()).reason()).contains("inner class");
    }

    static final class Tripwire implements Serializable {
        static final AtomicInteger READS = new AtomicInteger();

        private void readObject(ObjectInputStream in) {
            READS.incrementAndGet();
        }
    }

    @Test
    void aSerializedClassThatThisNodeNeverCachedRunsNoCodeThere() {
        byte[] stored = store(anything, Collections.synchronizedList(new ArrayList<>(List.of(new Tripwire()))));
        Tripwire.READS.set(0);
        assertThatThrownBy(() -> load(Formats.of(Object.class), stored)).hasMessageContaining("not allowed");
        assertThat(Tripwire.READS).hasValue(0);
    }

    @Test
    void bytesCannotPutAnotherElementIntoASerializedList() {
        Page<String> words = new Page<>();
        words.add("a");
        byte[] stored = store(anything, words);
        ValueFormat<List<Line>> lines = Formats.of(new TypeToken<List<Line>>() {});
        lines.encode(page());
        assertThatThrownBy(() -> load(lines, stored)).hasMessageContaining("declared type");
    }

    @Test
    void setsThatWouldTakeForEverToHashAreAMiss() {
        Set<Object> root = new HashSet<>();
        Set<Object> left = root;
        Set<Object> right = new HashSet<>();
        for (int i = 0; i < 100; i++) {
            Set<Object> nextLeft = new HashSet<>(Set.of("x"));
            Set<Object> nextRight = new HashSet<>();
            left.addAll(List.of(nextLeft, nextRight));
            right.addAll(List.of(nextLeft, nextRight));
            left = nextLeft;
            right = nextRight;
        }
        for (Encoder.Strategy strategy : List.of(Encoder.Strategy.COMPACT, Encoder.Strategy.SERIALIZED)) {
            Schema schema = Schema.forCache(DeclaredType.of(Object.class), ValueSettings.defaults());
            Encoder encoder = new Encoder(schema, strategy, 1 << 20);
            assertThatThrownBy(() -> anything.decode(encoder.encode(root))).hasMessageContaining("too often");
        }
    }

    @Test
    void plainObjectsInsideASerializedPartStayCompact() {
        assertThat(new String(anything.encode(page()), ISO_8859_1)).doesNotContain("quantity");
    }

    record Loose(Object id, Map<String, Integer> headers) {}

    @Test
    void jsonThatWouldComeBackDifferentIsNotStored() {
        assertThat(refusalOf(json(new TypeToken<Page<Line>>() {}), page()).path())
                .endsWith("Page.total");
        assertThat(refusalOf(json(new TypeToken<List<Line>>() {}), page()).option())
                .isEqualTo("codec");

        ValueFormat<Loose> loose = json(new TypeToken<Loose>() {});
        Map<String, Integer> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        headers.put("Accept", 1);
        assertThat(roundTrip(loose, new Loose("a", Map.of("b", 1)))).isEqualTo(new Loose("a", Map.of("b", 1)));
        assertThat(refusalOf(loose, new Loose(1L, Map.of())).path()).endsWith("Loose.id");
        assertThat(refusalOf(loose, new Loose("a", Collections.unmodifiableMap(headers)))
                        .path())
                .endsWith("Loose.headers");
    }
}
