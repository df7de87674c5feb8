package dev.seawall.internal.codec.value;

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
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** A JDK class that holds no other value, with the Kryo serializer for it. None of these uses its {@code Kryo}. */
record Scalar<T>(Class<T> type, Serializer<? super T> serializer, boolean isMutable) implements Layout {
    /** A position is a tag: add at the end. */
    static final List<Scalar<?>> ALL = List.of(
            new Scalar<>(String.class, new DefaultSerializers.StringSerializer()),
            new Scalar<>(Boolean.class, new DefaultSerializers.BooleanSerializer()),
            new Scalar<>(Character.class, new DefaultSerializers.CharSerializer()),
            new Scalar<>(Byte.class, new DefaultSerializers.ByteSerializer()),
            new Scalar<>(Short.class, new DefaultSerializers.ShortSerializer()),
            new Scalar<>(Integer.class, new DefaultSerializers.IntSerializer()),
            new Scalar<>(Long.class, new DefaultSerializers.LongSerializer()),
            new Scalar<>(Float.class, new DefaultSerializers.FloatSerializer()),
            new Scalar<>(Double.class, new DefaultSerializers.DoubleSerializer()),
            new Scalar<>(BigInteger.class, new DefaultSerializers.BigIntegerSerializer()),
            new Scalar<>(BigDecimal.class, new DefaultSerializers.BigDecimalSerializer()),
            new Scalar<>(UUID.class, new DefaultSerializers.UUIDSerializer()),
            new Scalar<>(Currency.class, new DefaultSerializers.CurrencySerializer()),
            new Scalar<>(Locale.class, new LocaleSerializer()),
            new Scalar<>(URI.class, new DefaultSerializers.URISerializer()),
            new Scalar<>(Instant.class, new TimeSerializers.InstantSerializer()),
            new Scalar<>(Duration.class, new TimeSerializers.DurationSerializer()),
            new Scalar<>(Period.class, new TimeSerializers.PeriodSerializer()),
            new Scalar<>(LocalDate.class, new TimeSerializers.LocalDateSerializer()),
            new Scalar<>(LocalTime.class, new TimeSerializers.LocalTimeSerializer()),
            new Scalar<>(LocalDateTime.class, new TimeSerializers.LocalDateTimeSerializer()),
            new Scalar<>(OffsetTime.class, new TimeSerializers.OffsetTimeSerializer()),
            new Scalar<>(OffsetDateTime.class, new TimeSerializers.OffsetDateTimeSerializer()),
            new Scalar<>(ZonedDateTime.class, new ZonedDateTimeSerializer()),
            new Scalar<>(ZoneId.class, new TimeSerializers.ZoneIdSerializer()),
            new Scalar<>(ZoneOffset.class, new TimeSerializers.ZoneOffsetSerializer()),
            new Scalar<>(Year.class, new TimeSerializers.YearSerializer()),
            new Scalar<>(YearMonth.class, new TimeSerializers.YearMonthSerializer()),
            new Scalar<>(MonthDay.class, new TimeSerializers.MonthDaySerializer()),
            new Scalar<>(OptionalInt.class, new OptionalSerializers.OptionalIntSerializer()),
            new Scalar<>(OptionalLong.class, new OptionalSerializers.OptionalLongSerializer()),
            new Scalar<>(OptionalDouble.class, new OptionalSerializers.OptionalDoubleSerializer()),
            new Scalar<>(Date.class, new DefaultSerializers.DateSerializer()),
            new Scalar<>(java.sql.Date.class, new DefaultSerializers.DateSerializer()),
            new Scalar<>(Time.class, new DefaultSerializers.DateSerializer()),
            new Scalar<>(Timestamp.class, new DefaultSerializers.TimestampSerializer()),
            new Scalar<>(BitSet.class, new DefaultSerializers.BitSetSerializer()),
            new Scalar<>(StringBuilder.class, new DefaultSerializers.StringBuilderSerializer()),
            new Scalar<>(AtomicBoolean.class, new DefaultSerializers.AtomicBooleanSerializer()),
            new Scalar<>(AtomicInteger.class, new DefaultSerializers.AtomicIntegerSerializer()),
            new Scalar<>(AtomicLong.class, new DefaultSerializers.AtomicLongSerializer()),
            new Scalar<>(boolean[].class, new BooleanArraySerializer()),
            new Scalar<>(char[].class, new DefaultArraySerializers.CharArraySerializer()),
            new Scalar<>(byte[].class, new DefaultArraySerializers.ByteArraySerializer()),
            new Scalar<>(short[].class, new DefaultArraySerializers.ShortArraySerializer()),
            new Scalar<>(int[].class, new DefaultArraySerializers.IntArraySerializer()),
            new Scalar<>(long[].class, new DefaultArraySerializers.LongArraySerializer()),
            new Scalar<>(float[].class, new DefaultArraySerializers.FloatArraySerializer()),
            new Scalar<>(double[].class, new DefaultArraySerializers.DoubleArraySerializer()));

    private Scalar(Class<T> type, Serializer<? super T> serializer) {
        this(type, serializer, !Immutability.isScalar(type));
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
        serializer.write(null, encoder.output(), type.cast(value));
    }

    @Override
    public Object read(Decoder decoder) {
        if (type == long[].class || type == int[].class) {
            // Their elements take one byte each if they are small.
            int start = decoder.input().position();
            decoder.allocate((long) Long.BYTES * Math.max(0, decoder.input().readVarInt(true)));
            decoder.input().setPosition(start);
        }
        return Objects.requireNonNull(serializer.read(null, decoder.input(), type));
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
