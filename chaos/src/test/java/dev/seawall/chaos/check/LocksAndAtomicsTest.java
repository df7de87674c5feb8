package dev.seawall.chaos.check;

import static dev.seawall.chaos.check.Story.micros;
import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.chaos.history.Event.Added;
import dev.seawall.chaos.history.Event.Adding;
import dev.seawall.chaos.history.Event.DataLost;
import dev.seawall.chaos.history.Event.Held;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** What the checker makes of histories of locks and atomic values. Times are in milliseconds. */
class LocksAndAtomicsTest {
    private final Story story = new Story();
    private long ids;

    @Test
    void holdsThatFollowOneAnotherAreSoundAndSoIsOneThatWasLostUnseen() {
        hold(1, 0, 10, 20);
        story.add(new Held(2, "a", 2, micros(0), micros(35), Held.NEVER_SEEN));
        hold(3, 0, 30, 40);
        story.add(new Held(2, "b", 1, micros(0), micros(30), micros(40)));

        assertViolations(Map.of());
    }

    @Test
    void aHolderThatStillBelievesOverlapsEveryLaterOne() {
        hold(1, 0, 10, 100);
        hold(2, 0, 30, 40);
        hold(3, 0, 50, 60);

        assertViolations(Map.of(Rule.LOCKS, 2L));
    }

    @Test
    void aLossOfDataExcusesAnOverlapOnlyWhileItLasts() {
        story.add(new DataLost(micros(20), micros(45)));
        hold(1, 0, 10, 100);
        hold(2, 0, 30, 40);
        hold(3, 0, 42, 60);

        assertViolations(Map.of(Rule.LOCKS, 1L));
        assertThat(story.check().findings().excused()).isEqualTo(Map.of(Limit.DATA_LOST, 1L));
    }

    @Test
    void aLaterHolderNeedsALargerToken() {
        hold(2, 0, 10, 20);
        hold(1, 0, 30, 40);

        assertViolations(Map.of(Rule.LOCKS, 1L));
    }

    @Test
    void aLossOfDataExcusesNoTokenThatRepeatsOrFalls() {
        story.add(new DataLost(micros(0), micros(100)));
        hold(5, 0, 10, 20);
        hold(5, 0, 30, 40);
        hold(1, 45, 50, 60);

        assertThat(story.check().findings().violations()).containsEntry(Rule.LOCKS, 2L);
    }

    @Test
    void aSkippedNumberNeedsAChangeWhoseOutcomeIsUnknown() {
        add(0, 1);
        add(10, Added.UNKNOWN);
        add(20, 3);
        story.add(new Adding(2, ++ids, "counter:a", micros(30)));
        story.kill(2, 35);
        add(40, 5);
        assertViolations(Map.of());

        add(50, Added.REFUSED);
        add(60, 7);
        assertViolations(Map.of(Rule.ATOMIC_VALUES, 1L));
    }

    @Test
    void anUnknownChangeAppliesAtMostOnce() {
        add(0, 1);
        add(10, Added.UNKNOWN);
        add(20, 4);

        assertViolations(Map.of(Rule.ATOMIC_VALUES, 1L));
    }

    @Test
    void aResultThatRepeatsOrFallsIsALostUpdate() {
        add(0, 2);
        add(10, 1);
        add(20, 3);
        add(21, 3);

        assertViolations(Map.of(Rule.ATOMIC_VALUES, 2L));
    }

    @Test
    void theCountMayStartOverAfterALossOfData() {
        add(0, 1);
        add(10, 2);
        story.add(new DataLost(micros(20), micros(30)));
        add(22, 1);
        add(40, 2);
        add(50, 3);

        assertViolations(Map.of());
    }

    private void hold(long token, long asked, long granted, long heldAt) {
        story.add(new Held(1, "a", token, micros(asked), micros(granted), micros(heldAt)));
    }

    private void add(long start, long result) {
        story.add(new Adding(1, ++ids, "counter:a", micros(start)));
        story.add(new Added(ids, result, micros(start + 5)));
    }

    private void assertViolations(Map<Rule, Long> expected) {
        assertThat(story.check().findings().violations()).isEqualTo(expected);
    }
}
