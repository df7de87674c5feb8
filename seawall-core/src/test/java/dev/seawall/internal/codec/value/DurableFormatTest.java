package dev.seawall.internal.codec.value;

import static dev.seawall.internal.value.SerializedPartsTest.page;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.seawall.CodecException;
import dev.seawall.TypeToken;
import dev.seawall.internal.codec.value.SerializedPartsTest.Escaped;
import dev.seawall.internal.value.Samples.Line;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.junit.jupiter.api.Test;

class DurableFormatTest {
    enum Size {
        SMALL,
        LARGE
    }

    enum MoreSizes {
        TINY,
        LARGE,
        SMALL
    }

    sealed interface Payment {}

    record Card(String number) implements Payment {}

    record Cash() implements Payment {}

    record Item(String name, Size size) {}

    record Cart(List<Item> items, int version) {}

    record LaterItem(MoreSizes size, String name, int count, Optional<String> note) {}

    record LaterCart(int version, List<LaterItem> items) {}

    @SuppressWarnings("ArrayRecordComponent")
    record Order(Cart cart, Payment payment, Map<String, BigDecimal> taxes, Instant at, long[] ids) {}

    static final class Settings {
        int version;
        String currency = "EUR";
        Settings parent;
    }

    private static final Cart CART = new Cart(List.of(new Item("tea", Size.SMALL)), 3);
    private static final Order ORDER =
            new Order(CART, new Card("4242"), Map.of("vat", new BigDecimal("0.20")), Instant.EPOCH, new long[] {1});

    @Test
    void whatACacheCanHoldComesBackEqual() {
        assertThat(reread(ORDER, Order.class).value())
                .usingRecursiveComparison()
                .isEqualTo(ORDER);
        assertThat(reread(ORDER, Order.class).unknownField()).isNull();
    }

    @Test
    void theBytesAreThoseOfEarlierReleases() {
        assertThat(HexFormat.of().formatHex(encode(10L))).isEqualTo("4c6f6ee70914");
        assertThat(HexFormat.of().formatHex(encode(CART)))
                .isEqualTo("6f626a6563f464026974656df34c6973743c6f626a656374be213f0164026e616de5537472696ee7"
                        + "037465e173697ae5656e75ed0664534d414ccc76657273696fee696ef40106");
    }

    @Test
    void fieldsAndConstantsMayBeAddedAndReorderedAtAnyDepth() {
        assertThat(reread(CART, LaterCart.class).value())
                .isEqualTo(new LaterCart(3, List.of(new LaterItem(MoreSizes.SMALL, "tea", 0, Optional.empty()))));

        Settings settings = reread(CART, Settings.class).value();
        assertThat(settings.version).isEqualTo(3);
        assertThat(settings.currency).isEqualTo("EUR");
    }

    @Test
    void anOlderClassReadsWhatItKnowsAndReportsWhatItDoesNot() {
        LaterCart later = new LaterCart(3, List.of(new LaterItem(MoreSizes.SMALL, "tea", 2, Optional.of("green"))));
        assertThat(reread(later, Cart.class)).isEqualTo(new DurableFormat.Decoded<>(CART, "Item.note"));

        assertThatThrownBy(() -> reread(MoreSizes.TINY, Size.class)).hasMessageContaining("constant");
        assertThatThrownBy(() -> reread(1L, Integer.class)).hasMessageContaining("another type");
    }

    record Address(long id, String street) {}

    record Account(long id, String iban) {}

    record ToAddress(Address target) {}

    record ToAccount(Account target) {}

    @Test
    void anotherClassInAFieldIsAnErrorAndNotItsDefaults() {
        assertThatThrownBy(() -> reread(new ToAddress(new Address(1, "High Street")), ToAccount.class))
                .isInstanceOf(UndecodableValueException.class)
                .hasMessageContaining("another class");
        assertThatThrownBy(() -> reread(new Card("4242"), Address.class)).hasMessageContaining("another class");
    }

    @Test
    void listsThatACacheTellsApartHaveTheTagsThatEveryReleaseReads() {
        DurableFormat<List<Long>> format = new DurableFormat<>(new TypeToken<List<Long>>() {}.type());
        assertThat(format.encode(Arrays.asList(1L))).isEqualTo(format.encode(new ArrayList<>(List.of(1L))));
        assertThat(format.encode(Collections.singletonList(1L))).isEqualTo(format.encode(List.of(1L)));
    }

    @Test
    void aListWithStateOfItsOwnIsRefusedAndNotFlattened() {
        DurableFormat<List<Line>> format = new DurableFormat<>(new TypeToken<List<Line>>() {}.type());

        assertThatThrownBy(() -> format.encode(page()))
                .isInstanceOf(CodecException.class)
                .hasMessageContainingAll("Page", "state of its own", "ArrayList");
    }

    @Test
    void aMapThatIsMoreThanItsEntriesIsRefused() {
        DurableFormat<Map<String, Long>> format = new DurableFormat<>(new TypeToken<Map<String, Long>>() {}.type());
        Map<String, Long> withDefault = new HashMap<>() {
            @Override
            public Long get(Object key) {
                return getOrDefault(key, 0L);
            }
        };

        assertThatThrownBy(() -> format.encode(withDefault)).hasMessageContaining("state of its own");
        assertThatThrownBy(() -> format.encode(Collections.unmodifiableMap(withDefault)))
                .hasMessageContaining("state of its own");
    }

    @Test
    void aLibrarysListThatIsOnlyItsElementsIsStoredAsAnArrayList() {
        DurableFormat<List<Long>> format = new DurableFormat<>(new TypeToken<List<Long>>() {}.type());
        List<Long> ones = new AbstractList<>() {
            @Override
            public Long get(int index) {
                return 1L;
            }

            @Override
            public int size() {
                return 2;
            }
        };

        assertThat(format.encode(ones)).isEqualTo(format.encode(new ArrayList<>(ones)));
    }

    @Test
    void aRecordWhoseConstructorChangesItAgainIsRefused() {
        assertThat(reread(new Escaped("ab"), Escaped.class).value().html()).isEqualTo("ab");
        assertThatThrownBy(() -> encode(new Escaped("a&b")))
                .isInstanceOf(CodecException.class)
                .hasMessageContaining("Escaped.html");
    }

    @Test
    void aCycleOrAHugeValueIsRefused() {
        Settings cyclic = new Settings();
        cyclic.parent = cyclic;

        assertThatThrownBy(() -> encode(cyclic)).isInstanceOf(CodecException.class);
        assertThatThrownBy(() -> encode(new byte[9 << 20])).isInstanceOf(CodecException.class);
    }

    @Test
    void damagedBytesAreAnOrderOrUndecodable() {
        DurableFormat<Order> format = new DurableFormat<>(Order.class);
        Random random = new Random(5);
        int undecodable = 0;
        for (int i = 0; i < 3000; i++) {
            byte[] bytes = format.encode(ORDER);
            bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
            try {
                assertThat(format.decode(bytes).value()).isInstanceOf(Order.class);
            } catch (UndecodableValueException e) {
                undecodable++;
            }
        }
        assertThat(undecodable).isPositive();
    }

    private static byte[] encode(Object value) {
        return new DurableFormat<>(value.getClass()).encode(value);
    }

    private static <V> DurableFormat.Decoded<V> reread(Object value, Class<V> as) {
        return new DurableFormat<V>(as).decode(encode(value));
    }
}
