package dev.seawall.internal.redis;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Proxies read a script's text to find its keys, and refuse what they cannot follow. */
class ScriptRulesTest {
    private static final String CALL = "redis\\.p?call";
    private static final Map<String, Pattern> FORBIDDEN = Map.of(
            "unpack", Pattern.compile("\\bunpack\\b"),
            "a command that is no literal", Pattern.compile(CALL + "(?!\\('[A-Z]+'[,)])"),
            "a key that is not KEYS[n]", Pattern.compile(CALL + "\\('(?!TIME'|INFO')[A-Z]+'(?!, KEYS\\[\\d][,)])"),
            "a call inside a call",
                    Pattern.compile(CALL + "\\((?:[^()]|\\([^()]*\\)|\\((?=[^()]*" + CALL + "))*" + CALL));

    static List<String> brokenRules(String script) {
        return FORBIDDEN.entrySet().stream()
                .filter(rule -> rule.getValue().matcher(script).find())
                .map(Map.Entry::getKey)
                .toList();
    }

    @Test
    void everyScriptOfEveryModuleKeepsToThem() throws IOException {
        List<Path> scripts;
        try (Stream<Path> files = Files.find(Path.of(".."), 1, (module, attributes) -> attributes.isDirectory())) {
            scripts = files.map(module -> module.resolve("src/main/resources"))
                    .filter(Files::isDirectory)
                    .flatMap(ScriptRulesTest::scriptsUnder)
                    .toList();
        }

        assertThat(scripts)
                .hasSizeGreaterThan(30)
                .allSatisfy(script -> assertThat(brokenRules(Files.readString(script)))
                        .as("%s", script)
                        .isEmpty());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            redis.call('HSET', KEYS[1], unpack(fields))                            | unpack
            redis.call(ARGV[1], KEYS[1])                                           | a command that is no literal
            local call = redis.call                                                | a command that is no literal
            redis.call('GET', key)                                                 | a key that is not KEYS[n]
            redis.call('GET', KEYS[1] .. ':x')                                     | a key that is not KEYS[n]
            redis.call('SET', KEYS[1], f(x), tonumber(redis.call('GET', KEYS[2]))) | a call inside a call
            """)
    void eachRuleFindsItsBreach(String script, String rule) {
        assertThat(brokenRules(script)).containsExactly(rule);
    }

    private static Stream<Path> scriptsUnder(Path directory) {
        try (Stream<Path> files = Files.walk(directory)) {
            return files.filter(file -> file.toString().endsWith(".lua")).toList().stream();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
