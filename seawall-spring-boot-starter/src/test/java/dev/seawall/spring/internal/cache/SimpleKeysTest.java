package dev.seawall.spring.internal.cache;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.springframework.cache.interceptor.SimpleKey;
import org.springframework.cache.interceptor.SimpleKeyGenerator;

class SimpleKeysTest {
    @Test
    void aKeyGivesBackItsArgumentsAsTheyWere() {
        long[] ids = {2, 3};
        SimpleKey key = (SimpleKey) SimpleKeyGenerator.generateKey("a, b", null, 1L, ids);

        assertThat(SimpleKeys.argumentsOf(key)).containsExactly("a, b", null, 1L, ids);
        assertThat(SimpleKeys.argumentsOf(SimpleKey.EMPTY)).isEmpty();
    }

    @Test
    void neitherTheArgumentsNorTheFieldsOfASubclassNeedBeSerializable() {
        Object argument = new Object();

        assertThat(SimpleKeys.argumentsOf(new NamedKey(argument, new Object[] {"nested"})))
                .containsExactly(argument, new Object[] {"nested"});
    }

    @SuppressWarnings({"serial", "unused"})
    static final class NamedKey extends SimpleKey {
        final Object[] names = {new Object()};

        NamedKey(Object... arguments) {
            super(arguments);
        }
    }

    /** If this fails, the key's text may be enough. */
    @Test
    void springsOwnTextDoesNotTellTheArguments() {
        assertThat(new SimpleKey("a, b", "c")).hasToString(new SimpleKey("a", "b, c").toString());
    }
}
