package dev.seawall.chaos.check;

import static dev.seawall.chaos.check.Story.micros;
import static dev.seawall.chaos.history.Event.Outcome.RETURNED;
import static dev.seawall.chaos.history.Event.Outcome.RETURNED_UNDELIVERED;
import static dev.seawall.chaos.history.Read.NO_ROW;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.seawall.chaos.history.Event.Dialed;
import dev.seawall.chaos.history.Event.Failover;
import dev.seawall.chaos.history.Event.FoundHidden;
import dev.seawall.chaos.history.Event.Load;
import dev.seawall.chaos.history.Event.Rejected;
import dev.seawall.chaos.history.Event.Style;
import dev.seawall.chaos.history.TestCache;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The first write of a filtered key inserts its row, and the second deletes it. W is 250 ms, or 100 ms when STRONG. */
class FiltersAndTagsTest {
    static final TestCache FILTERED = TestCache.BOUNDED_FILTERED;
    static final int KEY = FILTERED.key(0);
    static final int TAGGED_KEY = TestCache.BOUNDED_TAGGED.key(0);

    final Story story = new Story();

    @Test
    void anInsertMayBeHiddenForTheWindowAndNoMore() {
        story.write(1, KEY, 1000, RETURNED);
        story.read(2, KEY, NO_ROW, 1260);
        assertSound();
        story.read(2, KEY, NO_ROW, 1261);
        assertBrokenOnce(Rule.NO_HIDDEN_ROW);
    }

    @Test
    void aStrongInsertMayNotBeHiddenAtAll() {
        int key = TestCache.STRONG_FILTERED.key(0);
        story.write(1, key, 1000, RETURNED);
        story.read(2, key, NO_ROW, 1010);
        assertSound();
        story.read(2, key, NO_ROW, 1011);
        assertBrokenOnce(Rule.NO_HIDDEN_ROW);
    }

    @Test
    void aRowMayBeRejectedFromItsDeletionOn() {
        story.write(1, KEY, 1000, RETURNED);
        story.write(1, KEY, 2000, RETURNED);
        story.read(2, KEY, NO_ROW, 2004);
        assertSound();
        story.read(2, KEY, NO_ROW, 2003);
        assertBrokenOnce(Rule.NO_HIDDEN_ROW);
    }

    @Test
    void aDeadWritersInsertIsOwed() {
        story.commit(story.begin(1, KEY, 1000, Style.WRITE), KEY, 1005);
        story.kill(1, 1010);
        story.read(2, KEY, NO_ROW, 1255);
        assertSound();
        story.read(2, KEY, NO_ROW, 1256);
        assertBrokenOnce(Rule.NO_HIDDEN_ROW);
    }

    @Test
    void aFailoverOfAnyShardMayLoseAnAddOrATag() {
        Load old = story.miss(2, TAGGED_KEY, 100);
        story.write(1, KEY, 1000, RETURNED);
        story.write(1, TAGGED_KEY, 1000, Style.INVALIDATE_TAG, RETURNED);
        story.add(new Failover(7000, List.of(), micros(1100), micros(4000)));
        story.add(new Dialed(1, 7000, micros(2995)));
        story.read(2, KEY, NO_ROW, 3250);
        story.read(2, old, 3250);
        assertSound();
        assertThat(story.check().findings().excused()).containsExactly(entry(Limit.FAILOVER, 2L));
        story.read(2, KEY, NO_ROW, 3251);
        assertBrokenOnce(Rule.NO_HIDDEN_ROW);
    }

    @Test
    void aSampleMayFindARowOnlyWhileItMayBeHidden() {
        story.write(1, KEY, 1000, RETURNED);
        Load row = story.miss(2, KEY, 1200);
        story.add(new FoundHidden(2, FILTERED, micros(1200), micros(1210)));
        assertSound();
        story.read(3, row, 1300);
        story.add(new FoundHidden(3, FILTERED, micros(1295), micros(1305)));
        assertBrokenOnce(Rule.NO_HIDDEN_ROW);
    }

    @Test
    void aSampleMayFindARowWhoseWriterHasYetToReplay() {
        story.write(1, KEY, 1000, RETURNED_UNDELIVERED);
        story.queued(1, 1005, 2995);
        Load row = story.miss(2, KEY, 3200);
        story.add(new FoundHidden(2, FILTERED, micros(3200), micros(3210)));
        assertSound();
        story.read(2, row, 3300);
        story.add(new FoundHidden(2, FILTERED, micros(3295), micros(3305)));
        assertBrokenOnce(Rule.NO_HIDDEN_ROW);
    }

    @Test
    void aFilterThatIsNeverInUseDoesNotPass() {
        story.add(new Rejected(1, FILTERED, 0, 0));
        story.add(new Rejected(1, FILTERED, 0, micros(30_000)));
        assertBrokenOnce(Rule.SOUNDNESS);
        story.add(new Rejected(2, FILTERED, 7, micros(5000)));
        assertSound();
        assertThat(story.check().toString()).contains("rejected 7 BOUNDED and 0 STRONG reads");
    }

    @ParameterizedTest
    @EnumSource(names = {"INVALIDATE_TAG", "SCOPE_TAG"})
    void aTagIsOwedLikeAnyWrite(Style style) {
        Load old = story.miss(2, TAGGED_KEY, 100);
        story.write(1, TAGGED_KEY, 1000, style, RETURNED);
        story.read(2, old, 1260);
        assertSound();
        story.read(2, old, 1261);
        assertBrokenOnce(Rule.BOUNDED_STALENESS);
    }

    @Test
    void aDeadWritersMarkedTagIsOwed() {
        Load old = story.miss(2, TAGGED_KEY, 100);
        story.commit(story.begin(1, TAGGED_KEY, 1000, Style.SCOPE_TAG), TAGGED_KEY, 1005);
        story.kill(1, 1010);
        story.read(2, old, 1255);
        assertSound();
        story.read(2, old, 1256);
        assertBrokenOnce(Rule.WRITER_MAY_DIE);
    }

    @Test
    void aDeadWritersUnmarkedTagIsNotOwed() {
        Load old = story.miss(2, TAGGED_KEY, 100);
        story.commit(story.begin(1, TAGGED_KEY, 1000, Style.INVALIDATE_TAG), TAGGED_KEY, 1005);
        story.kill(1, 1010);
        story.read(2, old, 5000);
        assertSound();
    }

    @Test
    void aTagExplainsASecondLoadOnlyOfKeysThatHaveIt() {
        int sharing = TestCache.STRONG_TAGGED.key(1);
        int unrelated = TestCache.BOUNDED_TAGGED.key(5);
        story.miss(2, sharing, 100);
        story.miss(2, unrelated, 100);
        story.write(1, TAGGED_KEY, 1000, Style.INVALIDATE_TAG, RETURNED);
        story.miss(2, sharing, 2000);
        assertSound();
        story.miss(2, unrelated, 2000);
        assertBrokenOnce(Rule.ONE_LOAD);
    }

    void assertSound() {
        assertThat(story.check().findings().violations()).isEmpty();
    }

    void assertBrokenOnce(Rule rule) {
        assertThat(story.check().findings().violations()).containsExactly(entry(rule, 1L));
    }
}
