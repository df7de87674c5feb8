package dev.seawall.internal.codec.value;

import static dev.seawall.internal.codec.value.Formats.load;
import static dev.seawall.internal.codec.value.Formats.roundTrip;
import static dev.seawall.internal.codec.value.Formats.store;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.esotericsoftware.kryo.io.Output;
import dev.seawall.CodecException;
import dev.seawall.TypeToken;
import dev.seawall.internal.codec.type.DeclaredType;
import dev.seawall.internal.codec.type.TypeGraph;
import dev.seawall.internal.value.Samples.Line;
import java.io.InputStream;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class AllowListTest {
    private static final String PACKAGE = AllowListTest.class.getPackageName();
    private static final AtomicBoolean TRIPPED = new AtomicBoolean();

    interface Animal {}

    record Cat(String name) implements Animal {}

    record Dog(Line toy) implements Animal {}

    static final class Tripwire {
        static {
            TRIPPED.set(true);
        }
    }

    /** The bytes of a class with no fields, as a cache that allows it writes them. */
    private static byte[] naming(Class<?> type) {
        Output output = new Output(256);
        output.writeVarInt(Tags.NAMED, true);
        output.writeVarInt(0, true);
        output.writeString(type.getName());
        output.writeInt(Fingerprints.of(TypeGraph.of(DeclaredType.of(type)), BinaryCodec.FORMAT));
        return output.toBytes();
    }

    @Test
    void bytesCannotEvenInitialiseAClassThatIsNotAllowed() {
        byte[] bytes = naming(Tripwire.class);
        List<ValueFormat<?>> formats = List.of(
                Formats.of(Object.class),
                Formats.allowing(Object.class, Cat.class),
                Formats.allowingPackage(Object.class, "dev.seawall.internal.val"),
                Formats.allowingPackage(Animal.class, PACKAGE));
        assertThat(formats)
                .allSatisfy(format -> assertThatThrownBy(() -> format.decode(bytes))
                        .isInstanceOf(UndecodableValueException.class)
                        .hasMessageContaining("not allowed"));
        assertThat(TRIPPED).isFalse();

        assertThat(Formats.<Object>allowingPackage(Object.class, PACKAGE).decode(bytes))
                .isInstanceOf(Tripwire.class);
        assertThat(TRIPPED).isTrue();
    }

    @Test
    void noSettingAllowsOtherJdkClasses() {
        assertThatThrownBy(() -> Formats.allowingPackage(Object.class, "java").decode(naming(Random.class)))
                .isInstanceOf(UndecodableValueException.class);
        assertThatIllegalArgumentException().isThrownBy(() -> Formats.allowing(Object.class, Thread.class));
    }

    @Test
    void listedClassesAndWhatTheyDeclareAreAllowed() {
        List<Object> values = List.of(new Dog(new Line("ball", 1)), new Line("a", 2), new Dog(null));
        assertThat(roundTrip(Formats.allowing(Object.class, Dog.class), values)).isEqualTo(values);
    }

    @Test
    void aPackageAllowsItsSubpackages() {
        assertThat(roundTrip(Formats.<Animal>allowingPackage(Animal.class, "dev.seawall"), new Cat("tom")))
                .isEqualTo(new Cat("tom"));
    }

    @Test
    void aNodeReadsAClassOnceItsOwnValuesHaveHeldIt() {
        byte[] stored = store(Formats.of(Animal.class), new Cat("tom"));
        ValueFormat<Animal> other = Formats.of(Animal.class);
        assertThatThrownBy(() -> load(other, stored)).isInstanceOf(UndecodableValueException.class);

        other.encode(new Dog(null));
        assertThatThrownBy(() -> load(other, stored)).isInstanceOf(UndecodableValueException.class);

        other.encode(new Cat("felix"));
        assertThat(load(other, stored)).isEqualTo(new Cat("tom"));
    }

    @Test
    void theFingerprintCoversTheListedClasses() {
        assertThat(Formats.allowing(Animal.class, Cat.class, Dog.class).shape())
                .isEqualTo(Formats.allowing(Animal.class, Dog.class, Cat.class).shape())
                .isNotEqualTo(Formats.allowing(Animal.class, Cat.class).shape());
    }

    @Test
    void anElementOfTheWrongTypeIsCaughtWhenItIsPut() {
        ValueFormat<Object> format = Formats.allowing(new TypeToken<List<String>>() {}.type());
        assertThatThrownBy(() -> format.checkTypeOf(List.of(1)))
                .isInstanceOf(CodecException.class)
                .hasMessageContaining("unchecked cast");
    }

    @Test
    void rowsThatBreakTheirTypeArgumentsAreReadOnlyByANodeWhoseOwnRowsDo() {
        Type rows = new TypeToken<List<Map<String, String>>>() {}.type();
        Object numbers = List.of(Map.of("id", 1L));
        byte[] stored = store(Formats.allowing(rows), numbers);
        ValueFormat<Object> other = Formats.allowing(rows);
        assertThatThrownBy(() -> load(other, stored)).hasMessageContaining("declared type");

        other.encode(List.of(Map.of("id", 2L)));
        assertThat(load(other, stored)).isEqualTo(numbers);
    }

    @Test
    void bytesCannotPutAnotherTypeIntoADeclaredMap() {
        Properties numbers = new Properties();
        numbers.put(1, 2);
        byte[] bytes = Formats.of(Object.class).encode(numbers);
        assertThatThrownBy(() ->
                        Formats.of(new TypeToken<Map<String, String>>() {}).decode(bytes))
                .isInstanceOf(UndecodableValueException.class);
    }

    record Upload(List<InputStream> parts) {}

    record Lazy(Supplier<String> text) {}

    @SuppressWarnings("ClassCanBeStatic")
    final class Inner {}

    @ParameterizedTest
    @ValueSource(classes = {Upload.class, Lazy.class, Inner.class, Stream.class, Thread.class, Void.class})
    void aTypeThatCannotBeEncodedIsRefusedWhenTheCacheIsBuilt(Class<?> type) {
        assertThatIllegalArgumentException().isThrownBy(() -> Formats.of(type)).withMessageContaining(type.getName());
    }

    @Test
    void aLocalClassThatCapturesItsSurroundingsIsRefused() {
        String captured = UUID.randomUUID().toString();
        class Capturing {
            @Override
            public String toString() {
                return captured;
            }
        }
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Formats.of(Capturing.class))
                .withMessageContaining("inner class");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "com.example.*", "com.example.", "com example"})
    void aMalformedPackageIsRefused(String name) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Formats.allowingPackage(Object.class, name))
                .withMessageContaining("allowPackages");
    }
}
