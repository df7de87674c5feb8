package dev.seawall.internal.codec.value;

import com.esotericsoftware.kryo.io.KryoBufferOverflowException;
import com.esotericsoftware.kryo.io.Output;
import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamWriteConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.exc.InvalidDefinitionException;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.type.TypeFactory;
import com.fasterxml.jackson.databind.type.TypeModifier;
import com.fasterxml.jackson.databind.type.TypeParser;
import com.fasterxml.jackson.databind.util.LookupCache;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import com.fasterxml.jackson.datatype.jdk8.Jdk8TypeModifier;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import dev.seawall.Codec;
import java.io.IOException;
import java.lang.reflect.Type;
import java.util.LinkedHashSet;
import java.util.Set;

/** JSON by Jackson, which is an optional dependency: only this class and its module refer to it. */
public final class JsonCodec<V> implements BoundedCodec<V> {
    static final String FORMAT = "seawall-json/1";

    private final ObjectReader reader;
    private final ObjectWriter writer;
    private final JavaType type;

    private JsonCodec(Type type) {
        ObjectMapper mapper = mapper();
        this.type = mapper.constructType(type);
        reader = mapper.readerFor(this.type);
        writer = mapper.writer();
    }

    public static <V> Codec<V> of(Type type) {
        return new JsonCodec<>(type);
    }

    private static ObjectMapper mapper() {
        JsonFactory factory = JsonFactory.builder()
                .streamWriteConstraints(StreamWriteConstraints.builder()
                        .maxNestingDepth(ValueFormat.MAX_DEPTH)
                        .build())
                // The cache's own limit on bytes bounds strings and names.
                .streamReadConstraints(StreamReadConstraints.builder()
                        .maxNestingDepth(ValueFormat.MAX_DEPTH)
                        .maxStringLength(Integer.MAX_VALUE)
                        .maxNameLength(Integer.MAX_VALUE)
                        .build())
                .build();
        return JsonMapper.builder(factory)
                .addModules(new Jdk8Module(), new JavaTimeModule(), new HibernateJsonModule())
                .addModule(new SimpleModule().addAbstractTypeMapping(Set.class, LinkedHashSet.class))
                .typeFactory(new NoClassNames())
                // Fields are the state. Getters add derived properties, which cannot be read back.
                .visibility(PropertyAccessor.GETTER, Visibility.NONE)
                .visibility(PropertyAccessor.IS_GETTER, Visibility.NONE)
                .visibility(PropertyAccessor.SETTER, Visibility.NONE)
                .visibility(PropertyAccessor.FIELD, Visibility.ANY)
                .disable(
                        SerializationFeature.WRITE_DATES_AS_TIMESTAMPS,
                        SerializationFeature.WRITE_DURATIONS_AS_TIMESTAMPS)
                .disable(SerializationFeature.FAIL_ON_EMPTY_BEANS, SerializationFeature.FAIL_ON_SELF_REFERENCES)
                .enable(SerializationFeature.WRITE_DATES_WITH_ZONE_ID)
                .disable(DeserializationFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
                .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                .build();
    }

    @Override
    public String format() {
        return FORMAT;
    }

    @Override
    public byte[] encode(V value, int maxBytes) throws IOException {
        // The check needs more stack than the writing does.
        return BoundedCodec.withinLimits(maxBytes, () -> checked(value, write(value, maxBytes)));
    }

    private byte[] checked(V value, byte[] json) {
        DeepEquals comparison = DeepEquals.forJson();
        DeepEquals.Difference difference = comparison.compare(value, readBack(json));
        // Jackson does not run a class's serialization hooks, so what cannot be compared may well be lost.
        if (difference != null || comparison.isDoubtful()) {
            throw UncacheableValueException.differs(difference, "JSON cannot hold it. Use the binary format.", "codec");
        }
        return json;
    }

    /** Jackson writes much that it cannot read, which would otherwise be a silent miss for ever. */
    private V readBack(byte[] json) {
        try {
            return decode(json);
        } catch (IOException e) {
            // Only a complaint about a class is sure not to quote the value.
            String reason = e instanceof InvalidDefinitionException invalid && invalid.getType() != null
                    ? "it cannot construct a " + invalid.getType().toCanonical()
                    : e.getClass().getName();
            throw new UncacheableValueException(
                    "Jackson cannot read back the JSON of a " + type.toCanonical() + ": " + reason
                            + ". Add the constructor or the annotations that it needs, or use the binary format.",
                    "codec");
        }
    }

    private byte[] write(V value, int maxBytes) throws IOException {
        try {
            Output buffer = new Output(Math.min(256, maxBytes), maxBytes);
            writerFor(value).writeValue(buffer, value);
            return buffer.toBytes();
        } catch (IOException e) {
            for (Throwable cause = e; cause != null; cause = cause.getCause()) {
                if (cause instanceof KryoBufferOverflowException) {
                    throw UncacheableValueException.tooLarge(maxBytes);
                }
                if (cause instanceof StreamConstraintsException || cause instanceof StackOverflowError) {
                    throw UncacheableValueException.tooDeep();
                }
            }
            throw e;
        }
    }

    /** Given only the declared class, Jackson would write a subclass in part, and a proxy by its own empty fields. */
    private ObjectWriter writerFor(V value) {
        return type.hasGenericTypes()
                ? writer.forType(writer.getTypeFactory().constructSpecializedType(type, value.getClass(), true))
                : writer;
    }

    @Override
    public V decode(byte[] bytes) throws IOException {
        return reader.readValue(bytes);
    }

    /** Jackson turns every name into a class here, be it a type id or the value of a {@code Class} field. */
    private static final class NoClassNames extends TypeFactory {
        private static final long serialVersionUID = 1L;

        /** Has the modifier that Jdk8Module would add, since adding one replaces the factory with a plain one. */
        NoClassNames() {
            super(
                    (LookupCache<Object, JavaType>) null,
                    new TypeParser(null),
                    new TypeModifier[] {new Jdk8TypeModifier()},
                    null);
        }

        @Override
        public Class<?> findClass(String name) throws ClassNotFoundException {
            throw new ClassNotFoundException("Class names in cached JSON are not read");
        }
    }
}
