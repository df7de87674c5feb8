package dev.seawall.internal.codec.value;

import dev.seawall.internal.codec.type.Classes;
import dev.seawall.internal.codec.type.Property;
import dev.seawall.internal.codec.type.Sha256;
import dev.seawall.internal.codec.type.TypeGraph;
import java.io.ObjectStreamClass;
import java.io.ObjectStreamField;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Four bytes that change with anything that could give the same bytes another meaning. */
final class Fingerprints {
    /** Marks the types of which 0.1.0 may have stored less than the value held, so that those entries are misses. */
    private static final String EXACT = "+exact";

    private static final ClassValue<Integer> SERIAL_FORMS = Classes.memoized(type -> {
        ObjectStreamClass form = ObjectStreamClass.lookupAny(type);
        String fields =
                Stream.of(form.getFields()).map(ObjectStreamField::toString).collect(Collectors.joining(" "));
        // A class with hooks may write its transient fields, by an order that only its code knows.
        String others = Classes.properties(type).stream().map(Property::name).collect(Collectors.joining(" "));
        return Sha256.fingerprint(form.getSerialVersionUID() + "\n" + fields + "\n" + others);
    });

    private Fingerprints() {}

    static int of(TypeGraph graph, String format) {
        Stream<Class<?>> classes = graph.classes().stream();
        boolean mayHaveBeenLossy = switch (format) {
            case BinaryCodec.FORMAT -> classes.anyMatch(Fingerprints::isMoreThanItsFields);
            case JsonCodec.FORMAT -> classes.anyMatch(type -> isMoreThanItsFields(type) || !isExactInJson(type));
            default -> false;
        };
        return graph.fingerprint(mayHaveBeenLossy ? format + EXACT : format);
    }

    /** Unlike a {@code serialVersionUID} it changes with the fields, so that a new field is never left at zero. */
    static int ofSerialForm(Class<?> type) {
        return SERIAL_FORMS.get(type);
    }

    private static boolean isMoreThanItsFields(Class<?> type) {
        if (Classes.isJdk(type)) {
            return !type.isPrimitive() && !type.isEnum() && type != Optional.class && Scalar.tagOf(type) < 0;
        }
        try {
            return Elements.isCollectionOrMap(type)
                    || SerialHooks.any(type)
                    || Constants.mayExistOf(type)
                    || Classes.hasTransientFields(type);
        } catch (LinkageError needsAnAbsentLibrary) {
            return true;
        }
    }

    /** A subclass, an annotation or a {@code Timestamp} in place of a {@code Date} can each lose data in JSON. */
    private static boolean isExactInJson(Class<?> type) {
        return Scalar.isBasic(type)
                || type == Optional.class
                || (type.isRecord()
                        && type.getAnnotations().length == 0
                        && Classes.properties(type).stream()
                                .allMatch(field -> field.field().getAnnotations().length == 0));
    }
}
