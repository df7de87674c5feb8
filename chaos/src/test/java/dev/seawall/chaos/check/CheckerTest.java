package dev.seawall.chaos.check;

import static dev.seawall.chaos.check.Story.micros;
import static dev.seawall.chaos.history.Event.Outcome.FAILED;
import static dev.seawall.chaos.history.Event.Outcome.REFUSED;
import static dev.seawall.chaos.history.Event.Outcome.RETURNED;
import static dev.seawall.chaos.history.Event.Outcome.RETURNED_UNDELIVERED;
import static dev.seawall.chaos.history.Event.Outcome.UNCONFIRMED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.seawall.chaos.history.Event;
import dev.seawall.chaos.history.Event.Audited;
import dev.seawall.chaos.history.Event.Covering;
import dev.seawall.chaos.history.Event.Dialed;
import dev.seawall.chaos.history.Event.Episode;
import dev.seawall.chaos.history.Event.Failover;
import dev.seawall.chaos.history.Event.Load;
import dev.seawall.chaos.history.Event.Outage;
import dev.seawall.chaos.history.Event.ReadBack;
import dev.seawall.chaos.history.Event.Relaying;
import dev.seawall.chaos.history.Event.Remedied;
import dev.seawall.chaos.history.Event.Remedy;
import dev.seawall.chaos.history.Event.Style;
import dev.seawall.chaos.history.Event.Threw;
import dev.seawall.chaos.history.Read;
import dev.seawall.chaos.history.TestCache;
import java.util.List;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;

/** Each story goes up to the edge of what is allowed, and then one step over it. W is 250 ms, or 100 ms when STRONG. */
class CheckerTest {
    static final int KEY = TestCache.BOUNDED.key(0);
    static final int OTHER_KEY = TestCache.BOUNDED.key(1);
    static final int STRONG_KEY = TestCache.STRONG.key(0);
    static final int BRIEF_KEY = TestCache.BRIEF.key(0);

    final Story story = new Story();
    final Load old = story.miss(2, KEY, 100);
    final Load oldStrong = story.miss(2, STRONG_KEY, 100);

    void assertSound() {
        assertThat(story.check().findings().violations()).isEmpty();
    }

    void assertBrokenOnce(Rule rule) {
        Report report = story.check();
        assertThat(report.findings().violations()).containsExactly(entry(rule, 1L));
        assertThat(report.toString()).contains("VIOLATION " + rule);
    }

    void assertExcusedOnce(Limit limit) {
        assertSound();
        assertThat(story.check().findings().excused()).containsExactly(entry(limit, 1L));
    }

    @Nested
    class StaleReads {
        @Test
        void anotherNodeMayLagByTheWindowAndNoMore() {
            story.write(1, KEY, 1000, RETURNED);
            story.read(2, old, 1260);
            assertSound();
            story.read(2, old, 1261);
            assertBrokenOnce(Rule.BOUNDED_STALENESS);
        }

        @Test
        void theWritingNodeMayNotLagAtAll() {
            story.write(1, KEY, 1000, RETURNED);
            story.read(1, old, 1010);
            assertSound();
            story.read(1, old, 1011);
            assertBrokenOnce(Rule.BOUNDED_STALENESS);
        }

        @Test
        void noNodeMayLagBehindAStrongWrite() {
            story.write(1, STRONG_KEY, 1000, RETURNED);
            story.read(2, oldStrong, 1010);
            assertSound();
            story.read(2, oldStrong, 1011);
            assertBrokenOnce(Rule.STRONG);
        }

        @Test
        void aStrongWriteThatThrewIsOwedOnlyAfterItsReplay() {
            story.write(1, STRONG_KEY, 1000, UNCONFIRMED);
            story.queued(1, 1005, 2995);
            story.read(2, oldStrong, 3100);
            assertSound();
            assertThat(story.check().findings().excused()).isEmpty();
            story.read(2, oldStrong, 3101);
            assertBrokenOnce(Rule.STRONG);
        }

        @Test
        void aSlowWriteDoesNotHideALaterOneThatReturned() {
            story.commit(story.begin(1, KEY, 1000, Style.INVALIDATE), KEY, 1005);
            story.write(3, KEY, 2000, RETURNED);
            story.read(2, old, 2300);
            assertBrokenOnce(Rule.BOUNDED_STALENESS);
        }

        @Test
        void noSuchRowGoesStaleLikeAValue() {
            for (int version = 1; version <= 7; version++) {
                story.write(1, KEY, 1000 + 20 * version, RETURNED);
            }
            Load absent = story.load(2, KEY, 1500, 1505);
            story.write(1, KEY, 2000, RETURNED);
            story.read(2, absent, 2260);
            assertSound();
            story.read(2, absent, 2261);
            assertBrokenOnce(Rule.BOUNDED_STALENESS);
        }

        @Test
        void aWriterMustSeeItsOwnChange() {
            story.add(new ReadBack(story.begin(1, KEY, 1000, Style.SCOPE), KEY, false));
            assertBrokenOnce(Rule.BOUNDED_STALENESS);
        }
    }

    @Nested
    class StaleFills {
        @Test
        void anOvertakenLoadMayAnswerOnlyItsOwnNode() {
            Load overtaken = story.load(2, OTHER_KEY, 900, 1020);
            story.write(1, OTHER_KEY, 1000, RETURNED);
            story.read(2, overtaken, 1030);
            assertSound();
            story.read(3, overtaken, 1030);
            assertBrokenOnce(Rule.NO_STALE_FILL);
        }

        @Test
        void aRolledBackVersionIsNeverReadEvenIfItsNumberIsUsedAgain() {
            long rolledBack = story.begin(1, KEY, 1000, Style.ROLLBACK);
            Load dirty = story.load(1, KEY, 1, rolledBack, rolledBack, 1001, 1005);
            story.end(rolledBack, 1010, RETURNED);
            story.write(3, KEY, 1020, RETURNED);
            assertSound();
            story.read(2, dirty, 1040);
            assertBrokenOnce(Rule.NO_STALE_FILL);
        }

        @Test
        void aVersionIsNotReadBeforeItsCommit() {
            long write = story.begin(1, KEY, 1000, Style.TRANSACTION);
            Load early = story.load(1, KEY, 1, write, write, 1001, 1005);
            story.commit(write, KEY, 1100);
            story.end(write, 1110, RETURNED);
            story.read(2, early, 1100);
            assertSound();
            story.read(2, early, 1090);
            assertBrokenOnce(Rule.NO_STALE_FILL);
        }
    }

    @Nested
    class AWriterWithoutRedis {
        AWriterWithoutRedis() {
            story.cut(1, 900, 2990);
        }

        void writeUndelivered() {
            story.write(1, KEY, 1000, RETURNED_UNDELIVERED);
            story.queued(1, 1005, 2995);
        }

        @Test
        void isExcusedUntilAWindowAfterItsReplay() {
            writeUndelivered();
            story.read(2, old, 3250);
            assertExcusedOnce(Limit.AWAITING_REPLAY);
            story.read(2, old, 3251);
            assertBrokenOnce(Rule.BOUNDED_STALENESS);
        }

        @Test
        void isNotExcusedIfItQueuedNothing() {
            story.write(1, KEY, 1000, RETURNED);
            story.read(2, old, 2000);
            assertBrokenOnce(Rule.BOUNDED_STALENESS);
        }

        @Test
        void stillSeesItsOwnWrite() {
            writeUndelivered();
            story.read(1, old, 1020);
            assertBrokenOnce(Rule.BOUNDED_STALENESS);
        }

        @Test
        void doesNotExcuseAReaderThatIsCutOffToo() {
            writeUndelivered();
            story.cut(2, 1500, 2500);
            story.read(2, old, 1750);
            assertExcusedOnce(Limit.AWAITING_REPLAY);
            story.read(2, old, 1751);
            assertBrokenOnce(Rule.BOUNDED_STALENESS);
        }

        @Test
        void isNotExcusedAfterAnOutageOfAllNodes() {
            writeUndelivered();
            story.add(new Outage(micros(900), micros(2900)));
            story.read(2, old, 2950);
            assertBrokenOnce(Rule.BOUNDED_STALENESS);
        }

        @Test
        void isExcusedForGoodIfItDiesUntilAnotherWriteComes() {
            writeUndelivered();
            story.kill(1, 2000);
            story.write(3, KEY, 20_000, RETURNED);
            story.read(2, old, 20_260);
            assertExcusedOnce(Limit.DIED_BEFORE_REPLAY);
            story.read(2, old, 20_261);
            assertBrokenOnce(Rule.BOUNDED_STALENESS);
        }

        @Test
        void withAnOutboxIsExcusedOnlyUntilARelayHasHadItsInterval() {
            story.add(new Relaying(micros(500)));
            story.write(1, KEY, 1000, Style.INVALIDATE, RETURNED_UNDELIVERED);
            story.queued(1, 1005, 2995);
            story.kill(1, 1500);
            story.read(2, old, 1010 + 500 + 250 + 250);
            assertExcusedOnce(Limit.AWAITING_RELAY);
            story.read(2, old, 2011);
            assertBrokenOnce(Rule.BOUNDED_STALENESS);
        }

        @Test
        void isNotExcusedOnANodeThatOnlyTheOutboxKeepsCurrent() {
            story.add(new Relaying(micros(500)));
            story.add(new Covering(0));
            story.cut(2, 500, 5000);
            story.write(1, KEY, 1000, Style.INVALIDATE, RETURNED_UNDELIVERED);
            story.queued(1, 1005, 2995);
            story.read(2, old, 1010 + 250);
            assertSound();
            assertThat(story.check().findings().timesChecked(Rule.COVERED_OUTAGE))
                    .isEqualTo(1);
            story.read(2, old, 1261);
            assertBrokenOnce(Rule.COVERED_OUTAGE);
        }

        @Test
        void withAnOutboxOwesATagThatItCouldNotMarkOnceSomeRelayReachesRedis() {
            story.add(new Relaying(micros(500)));
            story.commit(story.begin(1, KEY, 1000, Style.SCOPE_TAG), KEY, 1005);
            story.withoutRedis(1, 900, 1100);
            story.kill(1, 1100);
            story.withoutRedis(2, 1000, 2995);
            story.withoutRedis(3, 1000, 5000);
            story.read(2, old, 3000 + 2 * 500 + 250 + 250);
            assertSound();
            story.read(2, old, 4501);
            assertBrokenOnce(Rule.WRITER_MAY_DIE);
        }

        @Test
        void explainsAnAuditorsMismatchOnlyWhileItIsExcused() {
            writeUndelivered();
            story.load(2, KEY, 1, Event.NO_WRITE, Event.AUDIT, 1100, 1105);
            story.add(new Audited(2, TestCache.of(KEY), 5, 1, micros(2500), micros(2600)));
            assertSound();
            story.add(new Audited(2, TestCache.of(KEY), 0, 1, micros(5000), micros(5100)));
            assertBrokenOnce(Rule.AUDITOR);
        }

        @Test
        void mayNotCommitToAStrongCache() {
            story.end(story.begin(1, STRONG_KEY, 1000, Style.WRITE), 1010, REFUSED);
            story.write(1, STRONG_KEY, 1100, Style.INVALIDATE, UNCONFIRMED);
            assertSound();
            story.write(1, STRONG_KEY, 1200, UNCONFIRMED);
            assertBrokenOnce(Rule.STRONG);
        }

        @Test
        void mayNotCommitWhatItCallsRefused() {
            story.write(1, STRONG_KEY, 5000, REFUSED);
            assertBrokenOnce(Rule.STRONG);
        }
    }

    @Nested
    class AWriterThatDies {
        AWriterThatDies() {
            story.kill(1, 15_000);
        }

        @Test
        void leavesNothingStaleAWindowAfterItsCommit() {
            story.commit(story.begin(1, KEY, 14_000, Style.WRITE), KEY, 14_005);
            story.read(2, old, 14_255);
            assertSound();
            story.read(2, old, 14_256);
            assertBrokenOnce(Rule.WRITER_MAY_DIE);
        }

        @Test
        void hasCommittedOnceAnotherNodeLoadsTheVersion() {
            story.commitUnrecorded(story.begin(1, KEY, 14_990, Style.WRITE), KEY);
            story.load(3, KEY, 15_100, 15_105);
            story.read(2, old, 15_355);
            assertSound();
            story.read(2, old, 15_356);
            assertBrokenOnce(Rule.WRITER_MAY_DIE);
        }

        @Test
        void isExcusedIfItsMarkMayNotHaveArrived() {
            story.withoutRedis(1, 13_000, 15_000);
            story.commit(story.begin(1, KEY, 14_000, Style.WRITE), KEY, 14_005);
            story.read(2, old, 16_000);
            assertExcusedOnce(Limit.MARK_LOST);
        }

        @Test
        void isExcusedIfItsMarkMayHaveLapsed() {
            story.commit(story.begin(1, KEY, 4000, Style.WRITE), KEY, 14_005);
            story.read(2, old, 16_000);
            assertExcusedOnce(Limit.MARK_LOST);
        }

        @Test
        void owesNothingForAChangeThatItHadYetToAnnounce() {
            story.commit(story.begin(1, KEY, 14_000, Style.INVALIDATE), KEY, 14_005);
            story.read(2, old, 16_000);
            assertSound();
        }
    }

    @Nested
    class AFailover {
        static final int HEIR = 7000;

        /** The blow comes at 2000. Node 3 is the last to switch, and has replayed at 4000. */
        AFailover() {
            story.add(new Failover(HEIR, List.of(STRONG_KEY), micros(2000), micros(9000)));
            story.add(new Dialed(1, HEIR, micros(3000)));
            story.add(new Dialed(2, HEIR, micros(3000)));
            story.add(new Dialed(3, HEIR, micros(3500)));
            story.queued(3, 3500, 3995);
        }

        @Test
        void excusesReadsUntilEveryNodeHasSwitchedAndReplayed() {
            story.write(1, STRONG_KEY, 1500, RETURNED);
            story.read(2, oldStrong, 4100);
            assertExcusedOnce(Limit.FAILOVER);
            story.read(2, oldStrong, 4101);
            assertBrokenOnce(Rule.STRONG);
        }

        @Test
        void excusesNoReadBeforeTheBlow() {
            story.write(1, STRONG_KEY, 1500, RETURNED);
            story.read(2, oldStrong, 1990);
            assertBrokenOnce(Rule.STRONG);
        }

        @Test
        void excusesNoReadOfAnotherShard() {
            story.write(1, KEY, 1500, RETURNED);
            story.read(2, old, 3000);
            assertBrokenOnce(Rule.BOUNDED_STALENESS);
        }

        @Test
        void excusesNoWriteThatBeganAfterTheSwitch() {
            story.write(1, STRONG_KEY, 4010, RETURNED);
            story.read(2, oldStrong, 4050);
            assertBrokenOnce(Rule.STRONG);
        }

        @Test
        void isReportedWithItsStaleWindowAndTheHitRateAfterIt() {
            story.write(1, STRONG_KEY, 1500, RETURNED);
            story.read(2, oldStrong, 2500);
            story.read(2, oldStrong, 3200);
            story.read(2, old, 4500);
            story.miss(2, STRONG_KEY, 4600);
            story.read(2, old, 5500);
            assertThat(story.check().toString()).containsPattern("unplanned +2 s +2000 ms +1200 ms +2 +50.0% +no");
        }
    }

    @Nested
    class ASecondLoad {
        @Test
        void needsACause() {
            story.miss(3, KEY, 5000);
            assertBrokenOnce(Rule.ONE_LOAD);
        }

        @Test
        void mayFollowAWriteThatChangedNothing() {
            story.end(story.begin(1, KEY, 1000, Style.WRITE), 1010, FAILED);
            story.miss(3, KEY, 5000);
            assertSound();
        }

        @Test
        void mayFollowAClearOfItsOwnCacheOnly() {
            story.write(1, OTHER_KEY, 1000, Style.CLEAR, RETURNED);
            story.miss(3, KEY, 5000);
            assertSound();
            story.miss(3, STRONG_KEY, 5000);
            assertBrokenOnce(Rule.ONE_LOAD);
        }

        @Test
        void mayFollowAnOutageOfAnyNode() {
            story.withoutRedis(1, 1000, 1100);
            story.miss(3, KEY, 5000);
            assertSound();
        }

        @Test
        void mayFollowASuspicionOnce() {
            story.add(new Remedied(3, Remedy.SUSPECT, "silence", micros(3000)));
            story.miss(3, KEY, 5000);
            assertSound();
            story.miss(3, KEY, 6000);
            assertBrokenOnce(Rule.ONE_LOAD);
        }

        @Test
        void mayFollowAReloadOfASuspectEntryThatAWriteOvertook() {
            story.add(new Remedied(3, Remedy.SUSPECT, "silence", micros(3000)));
            Load reload = story.load(3, KEY, 4000, 5000);
            story.slowRead(reload);
            story.write(1, KEY, 4100, RETURNED);
            story.miss(2, KEY, 4200);
            story.miss(2, KEY, 6000);
            assertSound();
            story.miss(2, KEY, 7000);
            assertBrokenOnce(Rule.ONE_LOAD);
        }

        @Test
        void mayNotFollowASuspicionThatItsNodeHasYetToHearOf() {
            story.add(new Remedied(2, Remedy.SUSPECT, "silence", micros(3000)));
            story.add(new Remedied(3, Remedy.SUSPECT, "silence", micros(5500)));
            story.miss(3, KEY, 5000);
            assertBrokenOnce(Rule.ONE_LOAD);
        }

        @Test
        void mayFollowAnExpiry() {
            story.miss(1, BRIEF_KEY, 1000);
            story.miss(2, BRIEF_KEY, 2010);
            assertSound();
            story.miss(3, BRIEF_KEY, 2500);
            assertBrokenOnce(Rule.ONE_LOAD);
        }

        @Test
        void mayComeWhileADeadWritersMarkLasts() {
            story.begin(1, KEY, 1000, Style.WRITE);
            story.kill(1, 1010);
            story.miss(2, KEY, 9000);
            story.miss(2, KEY, 11_000);
            story.miss(3, KEY, 12_000);
            assertSound();
            story.miss(2, KEY, 13_000);
            assertBrokenOnce(Rule.ONE_LOAD);
        }
    }

    @Test
    void aClearNeedsEvidenceWhichTheReportLists() {
        story.add(new Episode("FLUSH", true, true, micros(1000), micros(2000)));
        assertBrokenOnce(Rule.SOUNDNESS);

        story.add(new Remedied(2, Remedy.CLEAR_ALL, "Redis has lost its data", micros(1500)));

        assertSound();
        assertThat(story.check().toString()).containsPattern("FLUSH +1 s +2 +all +Redis has lost its data");
    }

    @Test
    void aSuspicionExcusesNoStaleReadAfterAnOutageOfAllNodes() {
        Load old = story.miss(2, OTHER_KEY, 100);
        story.add(new Outage(micros(1000), micros(4000)));
        story.queued(1, 2000, 30_000);
        story.write(1, OTHER_KEY, 2000, RETURNED_UNDELIVERED);
        story.kill(1, 3000);
        story.add(new Remedied(2, Remedy.SUSPECT, "silence", micros(7000)));

        story.read(2, old, 7100);

        assertBrokenOnce(Rule.BOUNDED_STALENESS);
    }

    @Test
    void aNodeRunsNoMoreLoadsAtOnceThanItsCap() {
        for (int i = 0; i < TestCache.LOAD_CAP; i++) {
            story.load(1, TestCache.BOUNDED.key(10 + i), 1000, 1100);
        }
        story.load(2, OTHER_KEY, 1050, 1060);
        story.load(1, OTHER_KEY, 1100, 1110);
        assertSound();
        story.load(1, OTHER_KEY, 1050, 1060);
        assertBrokenOnce(Rule.GATE);
    }

    @Test
    void aBulkLoadCountsOnceAtTheGate() {
        for (int i = 0; i <= TestCache.LOAD_CAP; i++) {
            story.add(new Load(1, 100 + i, 100, TestCache.BOUNDED.key(10 + i), 0, 0, 0, micros(1000), micros(1100)));
        }
        assertSound();
    }

    @Test
    void nothingIsServedPastItsTtl() {
        Load value = story.miss(1, BRIEF_KEY, 1000);
        story.read(2, value, 2016);
        assertSound();
        story.read(2, value, 2017);
        assertBrokenOnce(Rule.TTL);
    }

    @Test
    void aValueMustComeFromALoadOfItsKey() {
        story.read(1, OTHER_KEY, old.id(), 1000);
        assertBrokenOnce(Rule.SOUNDNESS);
    }

    @Test
    void noSuchRowMustComeFromALoadToo() {
        story.read(1, KEY, Read.NO_ROW, 1000);
        assertBrokenOnce(Rule.SOUNDNESS);
    }

    @Test
    void aCallThrowsOnlyWhatTheApiNames() {
        story.add(new Threw(1, "java.lang.NullPointerException", micros(1000)));
        assertBrokenOnce(Rule.SOUNDNESS);
    }

    @Test
    void everyNodeRecovers() {
        story.add(new Episode("CUT_ALL", false, false, micros(1000), micros(2000)));
        assertBrokenOnce(Rule.SOUNDNESS);
    }
}
