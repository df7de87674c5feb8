package dev.seawall.internal.codec.value;

import static dev.seawall.internal.codec.value.Formats.load;
import static dev.seawall.internal.codec.value.Formats.store;
import static dev.seawall.internal.value.SerializedPartsTest.page;
import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.TypeToken;
import dev.seawall.internal.value.Samples;
import dev.seawall.internal.value.Samples.Order;
import dev.seawall.internal.value.Samples.Person;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * Nodes of different versions share one Redis. If a change or an upgrade of Kryo fails this test, raise the version in
 * {@link BinaryCodec#FORMAT} before changing the bytes here.
 */
class GoldenBytesTest {
    private static final HexFormat HEX = HexFormat.of();

    private final ValueFormat<Object> anything = Formats.of(Object.class);

    private static <V> void assertStoredAs(ValueFormat<V> format, V value, String hex) {
        String golden = hex.replace("\n", "");
        assertThat(HEX.formatHex(store(format, value))).isEqualTo(golden);
        assertThat(HEX.formatHex(store(format, load(format, HEX.parseHex(golden)))))
                .isEqualTo(golden);
    }

    @Test
    void aRecord() {
        assertStoredAs(Formats.of(Order.class), Samples.order(), """
                00645412c2acc8b106959aef3a0d0307c60464013c8668c3a96c6c6f65444538b90460000264412db10664422db201
                """);
    }

    @Test
    void everyScalar() {
        assertStoredAs(anything, Samples.scalars(), """
                00600031038761eda080c3a9e4b8adeda0bdedb880040105e90006ff072c0108dfc50809ffffffffffffffffff0a0000
                c03f0b00000000000000800c0a4000000000000000000d03fa24060e010000000000000002000000000000000f4555d2
                107a682d48616e742d54d71175726e3a73686f703ab112ffffffffffffffffff0113feffffffffffffff80cab5ee0114
                01feffffff0f0315fbffffff0f021c16173b000117e80f0a1b02e11801020304f419e80f0a1b02e17f110e00001ae80f
                0a1b02e1044575726f70652f4265726c69ee1b417369612f5368616e676861e91c171de80f1ee80f021f021d20010100
                000021002201000000000000004023fbffffffffffffffff2480b8992925e80726b0f0ffffffffffffff959aef3a2701
                050000000000000028746578f429012a070000002b08000000000000002c0301002d0261002e0301022f020300300207
                31020a32020000c04033020000000000001c40
                """);
    }

    @Test
    void everyContainer() {
        assertStoredAs(anything, Samples.containers(), """
                006000203c0382613d03826108023e038261080260000103826161010382616202038261080238014701038261380352
                000103826138025001038261380657000203826108023805550203826108024701038261480103826149010382614a01
                0382614b010382614c010382614d00010382614e010382614f0103826150010382615101038261520001038261530001
                038261550203826108025602038261080257000203826108025800020382610802590203826108025b0203826108025c
                0203826108025d02038261038262
                """);
    }

    @Test
    void theContainersThatAtomicValuesAreStoredAsStayReadable() {
        String stored = """
                003f203c0382613d03826108023e03826108023f01038261400103826141020382610802420103826143000103826144
                0001038261450002038261080246000203826108024701038261480103826149010382614a010382614b010382614c01
                0382614d00010382614e010382614f010382615001038261510103826152000103826153000103826155020382610802
                5602038261080257000203826108025800020382610802590203826108025b0203826108025c0203826108025d020382
                61038262
                """;
        assertThat(load(anything, HEX.parseHex(stored.replace("\n", ""))))
                .hasToString(Samples.containers().toString());
    }

    @Test
    void anAllowedClassWithACycle() {
        assertStoredAs(Formats.allowing(Object.class, Person.class), Samples.friends(), """
                000200aa6465762e73656177616c6c2e696e7465726e616c2e76616c75652e53616d706c657324506572736f6e4b357c
                58616eee00500164626fe2010050010100
                """);
    }

    @Test
    void aCompressedValue() {
        assertStoredAs(
                Formats.of(String.class), "ab".repeat(1000), "01000007d24fd11f61620200ffffffffffffffbd506261626162");
    }

    @Test
    void aTypeThatAlwaysCameBackWholeKeepsItsFirstFingerprint() {
        assertThat(HEX.toHexDigits(Formats.of(Samples.Line.class).shape())).isEqualTo("d3d48d4c");
    }

    @Test
    void aTypeWhoseEntriesMayHaveBeenFlattenedHasAnother() {
        assertThat(HEX.toHexDigits(Formats.of(new TypeToken<List<Order>>() {}).shape()))
                .isEqualTo("88d74807")
                .isNotEqualTo("ce9ed04c");
    }

    @Test
    void aSerializedPart() {
        assertStoredAs(anything, page(), """
                0037c31fe81c00000076aced0005737200336465762e73656177616c6c2e696e7465726e616c2e76616c75652e536572
                69616c697a65645061727473546573742450616765141ef6b0787200136a6176612e7574696c2e41727261794c697374
                a0c570137870000000017704000000017372000078707878000000000000005f3b0200a86465762e73656177616c6c2e
                696e7465726e616c2e76616c75652e53616d706c6573244c696e654c8dd4d3826102
                """);
    }
}
