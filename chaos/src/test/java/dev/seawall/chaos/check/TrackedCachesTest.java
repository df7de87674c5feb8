package dev.seawall.chaos.check;

import static dev.seawall.chaos.check.Story.micros;
import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.chaos.history.Event.Episode;
import dev.seawall.chaos.history.Event.Load;
import dev.seawall.chaos.history.Event.Outcome;
import dev.seawall.chaos.history.Event.Style;
import dev.seawall.chaos.history.TestCache;
import java.util.Map;
import org.junit.jupiter.api.Test;

class TrackedCachesTest {
    private static final int KEY = TestCache.BOUNDED_TRACKED.key(5);

    private final Story story = new Story();

    @Test
    void aCommitThroughTheDataSourceIsOwedToReadersAfterTheWindow() {
        Load old = story.miss(2, KEY, 100);
        story.write(1, KEY, 1000, Style.SQL_AUTO_COMMIT, Outcome.RETURNED);
        story.read(2, old, 1200);
        assertThat(violations()).isEmpty();

        story.read(2, old, 1300);
        assertThat(violations()).containsOnlyKeys(Rule.BOUNDED_STALENESS);
    }

    @Test
    void soIsOneWhoseWriterWasKilled() {
        Load old = story.miss(2, KEY, 100);
        story.commit(story.begin(1, KEY, 1000, Style.SQL_TRANSACTION), KEY, 1005);
        story.kill(1, 1010);
        story.read(2, old, 1300);

        assertThat(violations()).containsOnlyKeys(Rule.WRITER_MAY_DIE);
    }

    @Test
    void aCacheThatNeverStoresDoesNotPass() {
        story.miss(1, KEY, 100);
        Load second = story.miss(2, KEY, 200);
        story.add(new Episode("EVICT", true, false, micros(31_000), micros(32_000)));
        long others = violations().getOrDefault(Rule.SOUNDNESS, 0L);

        story.read(3, second, 300);

        assertThat(violations().getOrDefault(Rule.SOUNDNESS, 0L)).isEqualTo(others - 1);
    }

    private Map<Rule, Long> violations() {
        return story.check().findings().violations();
    }
}
