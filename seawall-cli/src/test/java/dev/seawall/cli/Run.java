package dev.seawall.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.seawall.Seawall;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** One run of the command line. */
record Run(int exitCode, String out, String err) {
    static final String NAMESPACE = "shop";

    static Run of(String... arguments) {
        return with(Map.of(), "", arguments);
    }

    static Run on(String uri, String... arguments) {
        return with(Map.of(Target.URI, uri, Target.NAMESPACE, NAMESPACE), "", arguments);
    }

    static Run with(Map<String, String> variables, String input, String... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        Environment environment = new Environment(
                variables, new ByteArrayInputStream(input.getBytes(UTF_8)), new PrintWriter(out), new PrintWriter(err));
        return new Run(new Main(environment, arguments).run(), out.toString(), err.toString());
    }

    static Seawall node(String uri) {
        return Seawall.builder()
                .redis(uri)
                .namespace(NAMESPACE)
                .redisTimeout(Duration.ofSeconds(5))
                .build();
    }

    JsonNode json() {
        try {
            return new ObjectMapper().readTree(out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns the output with its wrapping undone. */
    String words() {
        return (out + err).replaceAll("\\s+", " ");
    }

    /** Returns doctor's findings other than "ok", as in "warn eviction". */
    List<String> concerns() {
        assertThat(json().has("findings")).as(toString()).isTrue();
        return json().get("findings")
                .valueStream()
                .map(finding -> finding.get("level").asText() + " "
                        + finding.get("check").asText())
                .filter(finding -> !finding.startsWith("ok "))
                .toList();
    }

    Run ended(int expected) {
        assertThat(exitCode).as(toString()).isEqualTo(expected);
        return this;
    }
}
