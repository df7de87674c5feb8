package dev.seawall.internal.codec.value;

import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.internal.codec.type.Classes;
import org.junit.jupiter.api.Test;

class NativeImageTest {
    static final String IMAGE_CODE = "org.graalvm.nativeimage.imagecode";

    /** As an image shows a class that has no hint. */
    static class Unregistered {}

    static class Registered {
        int id;
    }

    static class Child extends Unregistered {
        int id;
    }

    @Test
    void aClassThatShowsNoFieldsIsNotTakenForAnEmptyOne() {
        assertThat(Classes.whyOpaque(Unregistered.class)).isEmpty();
        System.setProperty(IMAGE_CODE, "runtime");
        try {
            assertThat(Classes.whyOpaque(Unregistered.class)).get().asString().contains("reflection hint");
            assertThat(Classes.whyOpaque(Child.class)).isPresent();
            assertThat(Classes.whyOpaque(Registered.class)).isEmpty();
        } finally {
            System.clearProperty(IMAGE_CODE);
        }
    }
}
