package dev.seawall.internal.codec.value;

import static java.util.stream.Collectors.toUnmodifiableSet;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import com.esotericsoftware.kryo.serializers.DefaultArraySerializers;
import com.esotericsoftware.kryo.serializers.DefaultSerializers;
import com.esotericsoftware.kryo.serializers.OptionalSerializers;
import com.esotericsoftware.kryo.serializers.TimeSerializers;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.URI;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.MonthDay;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.Period;
import java.time.Year;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.BitSet;
import java.util.Currency;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** A JDK class that holds no other value, with the Kryo serializer for it. None of these uses its {@code Kryo}. */
public record Scalar<T>(Class<T> type, Serializer<? super T> serializer, boolean isMutable) implements Layout {
    /** A position is a tag: add at the end. */
    static final List<Scalar<?>> ALL = List.of(
            immutable(String.class, new DefaultSerializers.StringSerializer()),
            immutable(Boolean.class, new DefaultSerializers.BooleanSerializer()),
            immutable(Character.class, new DefaultSerializers.CharSerializer()),
            immutable(Byte.class, new DefaultSerializers.ByteSerializer()),
            immutable(Short.class, new DefaultSerializers.ShortSerializer()),
            immutable(Integer.class, new DefaultSerializers.IntSerializer()),
            immutable(Long.class, new DefaultSerializers.LongSerializer()),
            immutable(Float.class, new DefaultSerializers.FloatSerializer()),
            immutable(Double.class, new DefaultSerializers.DoubleSerializer()),
            immutable(BigInteger.class, new DefaultSerializers.BigIntegerSerializer()),
            immutable(BigDecimal.class, new DefaultSerializers.BigDecimalSerializer()),
            immutable(UUID.class, new DefaultSerializers.UUIDSerializer()),
            immutable(Currency.class, new DefaultSerializers.CurrencySerializer()),
            immutable(Locale.class, new LocaleSerializer()),
            immutable(URI.class, new DefaultSerializers.URISerializer()),
            immutable(Instant.class, new TimeSerializers.InstantSerializer()),
            immutable(Duration.class, new TimeSerializers.DurationSerializer()),
            immutable(Period.class, new TimeSerializers.PeriodSerializer()),
            immutable(LocalDate.class, new TimeSerializers.LocalDateSerializer()),
            immutable(LocalTime.class, new TimeSerializers.LocalTimeSerializer()),
            immutable(LocalDateTime.class, new TimeSerializers.LocalDateTimeSerializer()),
            immutable(OffsetTime.class, new TimeSerializers.OffsetTimeSerializer()),
            immutable(OffsetDateTime.class, new TimeSerializers.OffsetDateTimeSerializer()),
            immutable(ZonedDateTime.class, new ZonedDateTimeSerializer()),
            immutable(ZoneId.class, new TimeSerializers.ZoneIdSerializer()),
            immutable(ZoneOffset.class, new TimeSerializers.ZoneOffsetSerializer()),
            immutable(Year.class, new TimeSerializers.YearSerializer()),
            immutable(YearMonth.class, new TimeSerializers.YearMonthSerializer()),
            immutable(MonthDay.class, new TimeSerializers.MonthDaySerializer()),
            immutable(OptionalInt.class, new OptionalSerializers.OptionalIntSerializer()),
            immutable(OptionalLong.class, new OptionalSerializers.OptionalLongSerializer()),
            immutable(OptionalDouble.class, new OptionalSerializers.OptionalDoubleSerializer()),
            mutable(Date.class, new DefaultSerializers.DateSerializer()),
            mutable(java.sql.Date.class, new DefaultSerializers.DateSerializer()),
            mutable(Time.class, new DefaultSerializers.DateSerializer()),
            mutable(Timestamp.class, new DefaultSerializers.TimestampSerializer()),
            mutable(BitSet.class, new DefaultSerializers.BitSetSerializer()),
            mutable(StringBuilder.class, new DefaultSerializers.StringBuilderSerializer()),
            mutable(AtomicBoolean.class, new DefaultSerializers.AtomicBooleanSerializer()),
            mutable(AtomicInteger.class, new DefaultSerializers.AtomicIntegerSerializer()),
            mutable(AtomicLong.class, new DefaultSerializers.AtomicLongSerializer()),
            mutable(boolean[].class, new BooleanArraySerializer()),
            mutable(char[].class, new DefaultArraySerializers.CharArraySerializer()),
            mutable(byte[].class, new DefaultArraySerializers.ByteArraySerializer()),
            mutable(short[].class, new DefaultArraySerializers.ShortArraySerializer()),
            mutable(int[].class, new DefaultArraySerializers.IntArraySerializer()),
            mutable(long[].class, new DefaultArraySerializers.LongArraySerializer()),
            mutable(float[].class, new DefaultArraySerializers.FloatArraySerializer()),
            mutable(double[].class, new DefaultArraySerializers.DoubleArraySerializer()));

    private static final Set<Class<?>> IMMUTABLE =
            ALL.stream().filter(scalar -> !scalar.isMutable).map(Scalar::type).collect(toUnmodifiableSet());

    /** The immutable classes that serve in keys too, and whose {@code equals} is exact. That of a URI ignores case. */
    static final Set<Class<?>> BASIC = IMMUTABLE.stream()
            .filter(type -> type != URI.class && !type.getSimpleName().startsWith("Optional"))
            .collect(toUnmodifiableSet());

    private static <T> Scalar<T> immutable(Class<T> type, Serializer<? super T> serializer) {
        return new Scalar<>(type, serializer, false);
    }

    private static <T> Scalar<T> mutable(Class<T> type, Serializer<? super T> serializer) {
        return new Scalar<>(type, serializer, true);
    }

    /** Whether it is a primitive, an enum or one of {@link #BASIC}. */
    public static boolean isBasic(Class<?> type) {
        return BASIC.contains(type) || type.isPrimitive() || type.isEnum();
    }

    static boolean isImmutable(Class<?> type) {
        return IMMUTABLE.contains(type) || type.isPrimitive() || type.isEnum();
    }

    /** Returns -1 if the class is not a scalar. */
    static int tagOf(Class<?> type) {
        for (int i = 0; i < ALL.size(); i++) {
            if (ALL.get(i).type == type) {
                return Tags.FIRST_SCALAR + i;
            }
        }
        return -1;
    }

    static Optional<Scalar<?>> withTag(int tag) {
        int index = tag - Tags.FIRST_SCALAR;
        return index >= 0 && index < ALL.size() ? Optional.of(ALL.get(index)) : Optional.empty();
    }

    static boolean anyIsA(Class<?> supertype) {
        return ALL.stream().anyMatch(scalar -> supertype.isAssignableFrom(scalar.type));
    }

    @Override
    public void write(Encoder encoder, Object value) {
        serializer.write(null, encoder.output, type.cast(value));
    }

    @Override
    public Object read(Decoder decoder) {
        if (type == long[].class || type == int[].class) {
            // Their elements take one byte each if they are small.
            int start = decoder.input.position();
            decoder.allocate((long) Long.BYTES * Math.max(0, decoder.input.readVarInt(true)));
            decoder.input.setPosition(start);
        }
        return Objects.requireNonNull(serializer.read(null, decoder.input, type));
    }

    /** Kryo's own allocates whatever length the bytes claim. {@code readBooleans} checks it first. */
    private static final class BooleanArraySerializer extends DefaultArraySerializers.BooleanArraySerializer {
        @Override
        public boolean[] read(Kryo kryo, Input input, @SuppressWarnings("rawtypes") Class type) {
            // Kryo writes the length plus one, and keeps 0 for null.
            return input.readBooleans(input.readVarInt(true) - 1);
        }
    }

    /** Kryo's own drops the script and the extensions, and so turns zh-Hant into zh. */
    private static final class LocaleSerializer extends DefaultSerializers.LocaleSerializer {
        @Override
        public void write(Kryo kryo, Output output, Locale locale) {
            String tag = locale.toLanguageTag();
            boolean wellFormed = Locale.forLanguageTag(tag).equals(locale);
            output.writeString(wellFormed ? tag : null);
            if (!wellFormed) {
                output.writeString(locale.getLanguage());
                output.writeString(locale.getCountry());
                output.writeString(locale.getVariant());
            }
        }

        @Override
        public Locale read(Kryo kryo, Input input, Class<? extends Locale> type) {
            String tag = input.readString();
            return tag != null ? Locale.forLanguageTag(tag) : super.read(kryo, input, type);
        }
    }

    /** Kryo's own drops the offset, and so moves a time in the repeated hour of autumn by an hour. */
    private static final class ZonedDateTimeSerializer extends Serializer<ZonedDateTime> {
        private final Serializer<OffsetDateTime> times = new TimeSerializers.OffsetDateTimeSerializer();

        @Override
        public void write(Kryo kryo, Output output, ZonedDateTime time) {
            times.write(kryo, output, time.toOffsetDateTime());
            output.writeString(time.getZone().getId());
        }

        @Override
        public ZonedDateTime read(Kryo kryo, Input input, Class<? extends ZonedDateTime> type) {
            return times.read(kryo, input, OffsetDateTime.class).atZoneSameInstant(ZoneId.of(input.readString()));
        }
    }
}
