package dev.seawall.chaos.history;

import static dev.seawall.chaos.history.RunClock.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.chaos.history.Event.Begun;
import dev.seawall.chaos.history.Event.Ended;
import dev.seawall.chaos.history.Event.Episode;
import dev.seawall.chaos.history.Event.Outcome;
import dev.seawall.chaos.history.Event.Style;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HistoryTest {
    final List<Event> events = List.of(
            new Begun(7, 7_000_000_001L, Style.SCOPE, List.of(3, 1004), 5),
            new Ended(7_000_000_001L, Outcome.UNCONFIRMED, 9),
            new Event.Rejected(7, TestCache.STRONG_FILTERED, 12, 9),
            new Event.Remedied(1, Event.Remedy.SUSPECT, "at 127.0.0.1:1, a=b + 100%", 2),
            new Episode("FLUSH", true, false, 1, 2));

    /** More than one buffer's worth. */
    final List<Read> reads = IntStream.range(0, 10_000)
            .mapToObj(i -> new Read(7, i % 4016, 7_000_000_000L + i, 3600 * SECOND + i, 3660 * SECOND))
            .toList();

    @TempDir
    Path directory;

    @Test
    void comesBackAsItWasRecordedWithoutWhatAKillCutShort() throws IOException {
        try (Recorder recorder = new Recorder(directory, 7)) {
            events.forEach(recorder::record);
            recorder.record(reads);
        }
        Files.writeString(directory.resolve(7 + Recorder.EVENTS), "Died node=7 at=1", StandardOpenOption.APPEND);
        Files.write(directory.resolve(7 + Recorder.READS), new byte[Read.BYTES - 1], StandardOpenOption.APPEND);

        History history = History.in(directory);

        List<Read> found = new ArrayList<>();
        history.reads().forEach(found::add);
        assertThat(history.events()).isEqualTo(events);
        assertThat(found).isEqualTo(reads);
    }
}
