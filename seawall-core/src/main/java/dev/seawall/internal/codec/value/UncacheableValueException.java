package dev.seawall.internal.codec.value;

import dev.seawall.UncacheableValue;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A value cannot be stored so that it comes back the same. Its caller should get it all the same. */
public final class UncacheableValueException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final String reason;
    private final @Nullable String option;

    private transient @Nullable Object part;
    private @Nullable String field;
    private @Nullable Class<?> lossyHooks;
    private transient @Nullable Object whole;

    UncacheableValueException(String reason) {
        this(reason, null);
    }

    UncacheableValueException(String reason, @Nullable String option) {
        super(option == null ? reason : reason + " The option is " + option + ".", null, false, false);
        this.reason = reason;
        this.option = option;
    }

    static UncacheableValueException tooLarge(int maxBytes) {
        return new UncacheableValueException(
                "The value takes more than " + maxBytes + " bytes. Cache a smaller value, or raise the limit.",
                "maxValueBytes");
    }

    static UncacheableValueException tooDeep() {
        return new UncacheableValueException("The value is nested more than " + ValueFormat.MAX_DEPTH
                + " levels deep or too deep for the thread's stack, or has a cycle that the codec cannot write."
                + " Cache a flatter form of it.");
    }

    static UncacheableValueException unencodable(Class<?> type, String why) {
        return new UncacheableValueException(
                type.getTypeName() + " cannot be encoded: " + why + ". Copy the data that is needed into a record.");
    }

    static UncacheableValueException differs(
            DeepEquals.@Nullable Difference difference, String fix, @Nullable String option) {
        UncacheableValueException refusal =
                new UncacheableValueException("It would not come back the same. " + fix, option);
        if (difference != null) {
            refusal.part = difference.part();
            refusal.field = difference.field();
            refusal.lossyHooks = difference.hooks();
        }
        return refusal;
    }

    /** Finds one among a failure's causes, since other people's code may have wrapped it. */
    static Optional<UncacheableValueException> behind(Throwable failure) {
        return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                .limit(ValueFormat.MAX_DEPTH)
                .filter(UncacheableValueException.class::isInstance)
                .map(UncacheableValueException.class::cast)
                .findFirst();
    }

    /** Names the object at fault. The innermost one counts. */
    UncacheableValueException at(Object object) {
        part = part == null ? object : part;
        return this;
    }

    /** Names the value that the part lies in. */
    UncacheableValueException within(Object value) {
        whole = value;
        return this;
    }

    /** Returns the class whose serialization gave another value back, if that is the cause. */
    @Nullable
    Class<?> lossyHooks() {
        return lossyHooks;
    }

    /** Searches the value for the path to the part, so call it only if somebody will read that. */
    public UncacheableValue report() {
        String path = whole == null ? "the value" : FieldPaths.from(whole, part) + (field == null ? "" : "." + field);
        return new UncacheableValue(path, reason, option);
    }
}
