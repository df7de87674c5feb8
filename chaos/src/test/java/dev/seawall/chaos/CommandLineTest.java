package dev.seawall.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.chaos.history.Event.Episode;
import dev.seawall.chaos.history.Event.Threw;
import dev.seawall.chaos.history.Recorder;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CommandLineTest {
    @Test
    void refusesATimeWithoutAUnit() {
        assertRefused("'10' is not a time such as 90s", "--duration", "10");
    }

    @Test
    void refusesAFaultThatATopologyCannotHave() {
        assertRefused("RESHARD does not apply to STANDALONE", "--faults", "reshard");
    }

    @Test
    void doesNotPassAnEmptyOrMissingHistory(@TempDir Path directory) {
        assertRefused("There is no history", "--check", directory.toString());
        assertRefused(
                "There is no directory", "--check", directory.resolve("missing").toString());
    }

    @Test
    void exitsWithOneOnAViolation(@TempDir Path directory) throws IOException {
        try (Recorder recorder = new Recorder(directory, Recorder.SCHEDULE)) {
            recorder.record(new Episode("FLUSH", true, false, 1, 2));
            assertThat(Chaos.commandLine().execute("--check", directory.toString()))
                    .isZero();
            recorder.record(new Threw(1, "java.lang.NullPointerException", 3));
            assertThat(Chaos.commandLine().execute("--check", directory.toString()))
                    .isOne();
        }
    }

    static void assertRefused(String message, String... args) {
        StringWriter errors = new StringWriter();
        assertThat(Chaos.commandLine().setErr(new PrintWriter(errors)).execute(args))
                .isEqualTo(2);
        assertThat(errors.toString()).contains(message);
    }
}
