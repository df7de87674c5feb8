package dev.seawall.internal.redis.inprocess;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.support.DeployingPage;
import dev.seawall.testkit.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The store of a local node, held against a real Redis. */
class StoreTest {
    /** The scripts of the command line and of atomic values never run on a local node. */
    private static final Set<String> NEVER_LOCAL = Set.of("admin", "atomic");

    /** Gives any result as text, with the bytes of a string as numbers. */
    private static final String SHOW = """
            local function show(value)
              if type(value) == 'table' then
                local parts = {value.ok or (value.err and value.err:match('WRONGTYPE')) or ''}
                for _, item in ipairs(value) do table.insert(parts, show(item)) end
                return '{' .. table.concat(parts, ',') .. '}'
              end
              return type(value) == 'string' and '"' .. table.concat({value:byte(1, -1)}, ' ') .. '"' or tostring(value)
            end
            """;

    private static final List<String> COMMANDS = List.of(
            "'GET', key",
            "'EXISTS', key",
            "'DEL', key",
            "'SET', key, 'a\\0\\255'",
            "'SET', key, 1798918645123, 'PX', 1e6",
            "'SET', key, 'b', 'NX', 'PX', 2e6",
            "'SET', key, 'c', 'GET', 'PX', 3e6",
            "'SET', key, 'd', 'KEEPTTL'",
            "'PEXPIRE', key, 4e6",
            "'PEXPIRE', key, 0",
            "'SETRANGE', key, 2, 'xy'",
            "'SETBIT', key, 43, 1",
            "'GETBIT', key, 43",
            "'GETBIT', key, 1",
            "'HSET', key, 'f', 1, '', 'g'",
            "'HSETNX', key, 'f', 2",
            "'HGET', key, 'f'",
            "'HMGET', key, 'none', 'f'",
            "'HLEN', key",
            "'HGETALL', key",
            "'HDEL', key, 'f', 'none'",
            "'HDEL', key, ''");

    private static final List<String> SINCE_REDIS_7 =
            List.of("'SET', key, 'e', 'NX', 'GET', 'PX', 5e6", "'PEXPIRE', key, 2.5e6, 'GT'");

    static RedisServer redis;

    final List<String> changes = new ArrayList<>();
    long micros = 1_800_000_000_000_000L;
    final Store store = new Store(() -> micros, 10_000, key -> key.startsWith("lock"), changes::add);

    @BeforeAll
    static void start() {
        redis = RedisServer.start();
    }

    @AfterAll
    static void stop() {
        redis.close();
    }

    List<Object> run(String... words) {
        return store.run(Stream.of(words).map(word -> word.getBytes(UTF_8)).toArray(byte[][]::new));
    }

    void assertSameAsRedis(String body) {
        String script = SHOW + body;
        assertThat(new String((byte[]) run("EVAL", script, "1", "k😀").get(0), UTF_8))
                .as(body)
                .isEqualTo(redis.call("EVAL", script, "1", "k😀"));
    }

    @Test
    void randomCommandsGetRedissAnswers() {
        List<String> commands = new ArrayList<>(COMMANDS);
        if (!((String) redis.call("INFO", "server")).contains("redis_version:6")) {
            commands.addAll(SINCE_REDIS_7);
        }
        Random random = new Random(17);
        for (int i = 0; i < 600; i++) {
            assertSameAsRedis("local key = KEYS[1] local reply = redis.pcall("
                    + commands.get(random.nextInt(commands.size()))
                    + ") local left = redis.call('PTTL', key)"
                    + " return show({reply, left < 0 and left or math.ceil(left / 5e5)})");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "struct.pack('>BI6c8I6I4I2c4', 0xEF, 1798918645123, '\\0\\1\\200defgh', 0, 2^32 - 1, 258, 'abcdef')",
                "string.format('%s %.0f [%s] %.0f %d', 'a', 1798918645123456, '', 2.5, 1798918645123)",
                "1798918645123 .. ':' .. table.concat({1, -2, 1798918645123}, ':')",
                "'1798918645' * 1000 + math.floor('123999' / 1000), 1798918645123 % 2, -7 % 2, 2147483647 + 1",
                "tonumber('1798918645123'), tonumber('-1'), tonumber('') or 'none', tonumber('current') or 'none'",
                "bit.band(0xEB, 0xE3), bit.bor(1, 128), string.char(0, 231), '\\231\\0'",
                "('\\0\\0\\5\\0'):find('[^%z]', 2)",
                "('xx1:00ff:12:new'):sub(3):match('^(1:' .. ('%x'):rep(4) .. ':(%d+))(.*)$')",
                "('xa b =v c'):sub(2):find(' =v ', 1, true)",
                "('one\\ntwo\\nthree'):find('\\n', -7, true)",
                "('ab cd '):gsub('ab ', '')",
                "math.min(1798918645123, math.huge), math.max('5', 7), math.abs(-3), math.ceil(2.1)",
                "(pcall(function() return ('a'):byte(2) + 1 end)), (pcall(assert, false))"
            })
    void luaGivesRedissResults(String expressions) {
        assertSameAsRedis("return show({" + expressions + "})");
    }

    @Test
    void theScriptsUseNothingThatIsNotTestedHere() throws IOException {
        String tested = String.join(" ", COMMANDS) + " 'TIME' 'INFO' 'PTTL'";
        assertThat(inScripts("redis\\.p?call\\(('\\w+')"))
                .hasSizeGreaterThan(10)
                .allSatisfy(command -> assertThat(tested)
                        .as("Add the command to Commands.java, and to this test")
                        .contains(command));
        assertThat(DeployingPage.aclRules())
                .filteredOn(rule -> rule.startsWith("+"))
                .filteredOn(rule -> !rule.matches("\\+(eval|evalsha|client\\|tracking)"))
                .map(rule -> rule.substring(1).toUpperCase(Locale.ROOT))
                .filteredOn(command -> !tested.contains("'" + command + "'"))
                .as("The commands of the ACL that only atomic values use")
                .containsOnly("HRANDFIELD", "INCRBY", "PERSIST");
        assertThat(inScripts("\\b((?:redis|struct|bit|cjson|cmsgpack|math|table|string)\\.\\w+)\\("))
                .isNotEmpty()
                .allSatisfy(function -> assertThat(run("EVAL", "return " + function + " ~= nil", "0"))
                        .as(function)
                        .containsExactly(1L));
    }

    @Test
    void aScriptReachesNothingOutsideTheStore() {
        assertThat(run(
                        "EVAL",
                        "return luajava or io or os or debug or require or package or dofile or loadfile or load",
                        "0"))
                .isEmpty();
    }

    static Set<String> inScripts(String regex) throws IOException {
        Path resources = Path.of("src/main/resources");
        Set<String> found = new TreeSet<>();
        try (Stream<Path> files = Files.walk(resources)) {
            for (Path file :
                    files.filter(each -> each.toString().endsWith(".lua")).toList()) {
                if (!NEVER_LOCAL.contains(file.getParent().getFileName().toString())) {
                    Pattern.compile(regex)
                            .matcher(Files.readString(file))
                            .results()
                            .map((MatchResult match) -> match.group(1))
                            .forEach(found::add);
                }
            }
        }
        return found;
    }

    @Test
    void aKeyThatExpiresIsReportedThoughNobodyReadsIt() {
        run("SET", "brief", "v", "PX", "1000");
        changes.clear();

        micros += 1_000_000;
        run("TIME");
        assertThat(changes).isEmpty();

        micros += 1_000;
        run("TIME");
        assertThat(changes).containsExactly("brief");
    }

    @Test
    void aFullStoreEvictsTheLeastRecentlyUsedKeysAndNoLock() {
        run("SET", "lock", "held");
        run("SET", "read often", "v");
        IntStream.range(0, 100).forEach(i -> {
            run("SET", "key" + i, "v".repeat(1000));
            run("GET", "read often");
        });

        assertThat(IntStream.range(0, 100).filter(i -> !run("GET", "key" + i).isEmpty()))
                .containsExactly(93, 94, 95, 96, 97, 98, 99);
        assertThat(run("GET", "lock")).hasSize(1);
        assertThat(run("GET", "read often")).hasSize(1);
        assertThat(changes).filteredOn("key0"::equals).hasSize(2);
    }
}
