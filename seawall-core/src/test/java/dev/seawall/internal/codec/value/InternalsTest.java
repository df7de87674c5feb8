package dev.seawall.internal.codec.value;

import static dev.seawall.internal.codec.value.Formats.roundTrip;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.io.Externalizable;
import java.io.IOException;
import java.io.ObjectInput;
import java.io.ObjectInputStream;
import java.io.ObjectOutput;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What a class keeps to itself is lost only where no caller can tell, and is otherwise no obstacle. */
@SuppressWarnings("serial")
class InternalsTest {
    private final ValueFormat<Object> anything = Formats.of(Object.class);

    @SuppressWarnings("unchecked")
    private <T> T copy(T value) {
        return (T) roundTrip(anything, value);
    }

    private String refusedPathOf(Object value) {
        UncacheableValueException refusal =
                catchThrowableOfType(UncacheableValueException.class, () -> anything.encode(value));
        assertThat(refusal).as("the refusal").isNotNull();
        return refusal.report().path();
    }

    static final class Rows extends ArrayList<String> {
        transient long total;
    }

    static final class Query implements Serializable {
        int size = 10;

        final class Page extends ArrayList<String> {
            long total;

            long pages() {
                return total / size;
            }
        }
    }

    @Test
    void aListThatIsNotPublicDoesNotLoseItsFields() {
        Rows rows = new Rows();
        rows.total = 95;
        assertThat(refusedPathOf(rows)).endsWith(".total");

        Query.Page page = new Query().new Page();
        page.total = 90;
        assertThat(copy(page).pages()).isEqualTo(9);
    }

    /** As org.json has it. */
    static final class Json {
        static final Object NULL = new Null();

        private static final class Null {
            @Override
            public boolean equals(Object other) {
                return other == this;
            }

            @Override
            public int hashCode() {
                return 0;
            }
        }
    }

    @Test
    void aMarkerThatIsDeclaredAsAnObjectStaysItself() {
        assertThat(copy(new ArrayList<>(List.of(Json.NULL))).get(0)).isSameAs(Json.NULL);
    }

    /** As Kotlin compiles a lazy property whose delegate is transient. */
    static final class Delegating implements Serializable {
        final transient Supplier<String> title$delegate;

        Delegating(String title) {
            title$delegate = () -> title;
        }
    }

    @Test
    void aPropertyDoesNotLoseItsDelegate() {
        assertThat(refusedPathOf(new Delegating("a"))).endsWith(".title$delegate");
    }

    static final class Account implements Serializable {
        private transient List<String> roles = new ArrayList<>();
        private transient String token;

        boolean may(String role) {
            return roles.contains(role) || role.equals(token);
        }

        private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
            in.defaultReadObject();
            roles = new ArrayList<>();
        }
    }

    @Test
    void readObjectDoesNotExcuseDataThatItLeavesOut() {
        assertThat(copy(new Account()).may("admin")).isFalse();

        Account admin = new Account();
        admin.roles.add("admin");
        assertThat(refusedPathOf(admin)).contains(".roles");

        Account signedIn = new Account();
        signedIn.token = "a";
        assertThat(refusedPathOf(signedIn)).endsWith(".token");
    }

    /** As the Immutables generator writes a lazy attribute. */
    static final class Generated implements Serializable {
        private transient long lazyInitBitmap;
        private transient String name;

        public String name() {
            if (lazyInitBitmap == 0) {
                name = "ann";
                lazyInitBitmap = 1;
            }
            return name;
        }
    }

    @Test
    void aFlagThatGuardsALazyFieldIsNoObstacle() {
        Generated value = new Generated();
        assertThat(value.name()).isEqualTo("ann");
        assertThat(copy(value).name()).isEqualTo("ann");
    }

    /** Like a RoaringBitmap, it comes back without the spare room in its parts. */
    public static final class Bitmap implements Externalizable {
        private Words words = new Words();

        @Override
        public void writeExternal(ObjectOutput out) throws IOException {
            words.writeExternal(out);
        }

        @Override
        public void readExternal(ObjectInput in) throws IOException {
            words = new Words();
            words.readExternal(in);
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Bitmap that && words.bits[0] == that.words.bits[0];
        }

        @Override
        public int hashCode() {
            return Long.hashCode(words.bits[0]);
        }
    }

    public static final class Words implements Externalizable {
        private long[] bits = new long[4];

        @Override
        public void writeExternal(ObjectOutput out) throws IOException {
            out.writeLong(bits[0]);
        }

        @Override
        public void readExternal(ObjectInput in) throws IOException {
            bits = new long[] {in.readLong()};
        }
    }

    @Test
    void anExternalizableObjectMayComeBackInAnotherLayout() {
        Bitmap bitmap = new Bitmap();
        bitmap.words.bits[0] = 5;
        assertThat(copy(bitmap)).isEqualTo(bitmap);
    }

    /** Like Guava's linked multimaps, it is as deep as it is long. */
    static final class Chain implements Serializable {
        private record Link(Object element, Link next) {}

        private transient Link head;

        Chain(List<?> elements) {
            link(elements);
        }

        private void link(List<?> elements) {
            for (int i = elements.size() - 1; i >= 0; i--) {
                head = new Link(elements.get(i), head);
            }
        }

        List<Object> elements() {
            return Stream.iterate(head, Objects::nonNull, Link::next)
                    .map(Link::element)
                    .toList();
        }

        private void writeObject(ObjectOutputStream out) throws IOException {
            out.writeObject(elements());
        }

        private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
            link((List<?>) in.readObject());
        }
    }

    @Test
    void aLongLinkedStructureIsComparedToItsEnd() {
        List<Object> elements =
                new ArrayList<>(IntStream.range(0, 5_000).boxed().toList());
        assertThat(copy(new Chain(elements)).elements()).isEqualTo(elements);

        elements.add(new Delegating("a"));
        assertThat(refusedPathOf(new Chain(elements))).endsWith(".title$delegate");
    }

    /** Has no equals, so a set of these comes back in another order. */
    @SuppressWarnings("JavaUtilDate")
    static final class Shipment implements Serializable {
        final List<Date> stops;

        Shipment(long day) {
            stops = new ArrayList<>(List.of(new Date(day)));
        }

        private void readObject(ObjectInputStream in) throws IOException, ClassNotFoundException {
            in.defaultReadObject();
        }
    }

    /** Trying each element against all the others would run into the limit of steps. */
    @Test
    void theElementsOfALargeSetFindTheirCopiesWithoutEquals() {
        Set<Shipment> shipments =
                IntStream.range(0, 20_000).mapToObj(Shipment::new).collect(Collectors.toSet());
        assertThat(copy(shipments)).hasSize(20_000);
    }
}
