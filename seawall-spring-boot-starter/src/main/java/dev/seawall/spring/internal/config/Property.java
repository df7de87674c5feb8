package dev.seawall.spring.internal.config;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;

/** A property by name, so that a builder's refusal of its value can name it. */
record Property<T>(String name, @Nullable T value) {
    void applyTo(Consumer<? super T> option) {
        apply(option, value);
    }

    /** For a value that must not be shown. */
    void applyInSecret(Consumer<? super T> option) {
        apply(option, "******");
    }

    private void apply(Consumer<? super T> option, @Nullable Object shown) {
        if (value != null) {
            try {
                option.accept(value);
            } catch (IllegalArgumentException | ArithmeticException refusal) {
                throw new InvalidConfigurationPropertyValueException(name, shown, refusal.getMessage());
            }
        }
    }

    /** Applies a switch, if it is on. */
    void ifTrue(Runnable option) {
        if (Boolean.TRUE.equals(value)) {
            option.run();
        }
    }

    Property<T> or(Property<T> other) {
        return value != null ? this : other;
    }
}
