package dev.seawall.internal.codec.value;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** Values that could lead a walk astray. {@code LocalHeapTest} compares ordinary ones with a real heap. */
class HeapSizeTest {
    static final class Link {
        @Nullable
        Object next;

        transient @Nullable Object service;
    }

    record Pair(@Nullable Object left, @Nullable Object right) {}

    @Test
    void aCycleCountsOnce() {
        Link first = new Link();
        Link second = new Link();
        first.next = second;
        second.next = first;

        assertThat(HeapSize.of(first, 10)).isEqualTo(2L * HeapSize.shallow(Link.class));
    }

    @Test
    void aTextThatIsRepeatedCountsOnce() {
        String text = "x".repeat(10_000);

        assertThat(HeapSize.of(new ArrayList<>(Collections.nCopies(100, text)), 1_000_000))
                .isBetween(10_000L, 12_000L);
    }

    @Test
    void aTransientFieldIsNoPartOfTheValue() {
        Link link = new Link();
        link.service = new byte[10_000];

        assertThat(HeapSize.of(link, 10)).isEqualTo(HeapSize.shallow(Link.class));
    }

    @Test
    void aLongChainNeedsNoStackAndIsFollowedOnlyAsFarAsItsBytesWarrant() {
        Link head = new Link();
        for (int i = 1; i < 50_000; i++) {
            Link before = new Link();
            before.next = head;
            head = before;
        }
        long whole = 50_000L * HeapSize.shallow(Link.class);

        assertThat(HeapSize.of(head, 50_000)).isEqualTo(whole);
        assertThat(HeapSize.of(head, 10)).isLessThan(whole / 100);
    }

    @Test
    void partsThatAreSharedAtEveryLevelDoNotTakeForEver() {
        Pair one = new Pair(null, null);
        Pair other = new Pair(null, null);
        for (int level = 0; level < 100; level++) {
            Pair next = new Pair(one, other);
            other = new Pair(other, one);
            one = next;
        }

        assertThat(HeapSize.of(one, 100)).isLessThan(1 << 20);
    }

    @Test
    void aLazyCollectionIsNotLoaded() {
        List<String> calls = new ArrayList<>();
        List<String> lazy = new AbstractList<>() {
            @Override
            public String get(int index) {
                return "row";
            }

            @Override
            public int size() {
                calls.add("size");
                return 1;
            }
        };

        HeapSize.of(lazy, 10);

        assertThat(calls).isEmpty();
    }
}
