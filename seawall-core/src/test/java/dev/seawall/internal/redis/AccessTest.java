package dev.seawall.internal.redis;

import static dev.seawall.support.Fleet.awaitOutage;
import static dev.seawall.support.Fleet.awaitRedis;
import static dev.seawall.support.Fleet.rows;
import static dev.seawall.support.Servers.address;
import static dev.seawall.support.Servers.admitOnlyShop;
import static dev.seawall.support.Servers.info;
import static dev.seawall.support.TwoNodes.patient;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.seawall.Consistency;
import dev.seawall.RedisUnavailableException;
import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.SeawallException;
import dev.seawall.support.DeployingPage;
import dev.seawall.support.Fleet;
import dev.seawall.support.Logs;
import dev.seawall.support.Table;
import dev.seawall.support.TwoNodes;
import dev.seawall.testkit.RedisServer;
import io.lettuce.core.RedisClient;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.resource.ClientResources;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Passwords, ACL users, databases and a user's own Lettuce resources. Every password here has "s3cret" in it. */
class AccessTest {
    @RegisterExtension
    final Logs log = Logs.withLibraries();

    @RegisterExtension
    final Fleet fleet = new Fleet();

    @AfterEach
    void noPasswordIsLogged() {
        assertThat(log.with("s3cret")).isEmpty();
    }

    @Test
    void aPasswordMayHoldAnyCharacter() {
        String password = "s3cret @:/,#?%+é";
        fleet.redis().call("CONFIG", "SET", "requirepass", password);

        new TwoNodes(fleet, uri(":" + URLEncoder.encode(password, UTF_8).replace("+", "%20") + "@", ""))
                .assertContractHolds();
    }

    @Test
    void theManualsAclIsEnough() {
        admitOnlyShop(fleet.redis(), DeployingPage.aclRules());

        new TwoNodes(fleet, shop("")).assertContractHolds();

        assertThat(log.at("WARN")).isEmpty();
        assertThat(log.at("ERROR")).isEmpty();
    }

    @Test
    void theManualsAclNamesTheCommandsOfTheScriptsAndFewOthers() throws IOException {
        Set<String> needed = new TreeSet<>(Set.of("+eval", "+evalsha", "+info", "+client|tracking"));
        try (Stream<Path> files = Files.walk(Path.of("src/main/resources"))) {
            for (Path script :
                    files.filter(file -> file.toString().endsWith(".lua")).toList()) {
                Pattern.compile("redis\\.p?call\\('(\\w+)'")
                        .matcher(Files.readString(script))
                        .results()
                        .forEach(call -> needed.add("+" + call.group(1).toLowerCase(Locale.ROOT)));
            }
        }

        assertThat(DeployingPage.aclRules())
                .filteredOn(rule -> rule.startsWith("+"))
                .containsExactlyInAnyOrderElementsOf(needed);
    }

    @Test
    void databasesAreApartAndConnectionsCanBeNamed() {
        admitOnlyShop(fleet.redis(), DeployingPage.aclRules("A database other than 0", "`?clientName=`"));
        TwoNodes inTwo = new TwoNodes(fleet, shop("/2?clientName=shop-1"));
        inTwo.assertContractHolds();

        new TwoNodes(fleet, shop("/5")).assertContractHolds();

        inTwo.assertCurrentAfterLoading(0);
        assertThat(fleet.redis().call("INFO", "keyspace").toString())
                .contains("db2:", "db5:")
                .doesNotContain("db0:");
        assertThat(fleet.redis().call("CLIENT", "LIST").toString()).contains("name=shop-1");
    }

    @ParameterizedTest
    @CsvSource({
        ":wrong-s3cret@,    '',  wrong credentials",
        "nobody:s3cret@,    '',  wrong credentials",
        "'',                '',  missing credentials",
        ":s3cret@,          /99, no database with the URI's index"
    })
    void wrongSettingsFailTheStartAsWhatTheyAre(String credentials, String path, String cause) {
        for (String hello : List.of("HELLO", "")) {
            RedisServer redis =
                    fleet.own(RedisServer.start("--requirepass", "s3cret", "--rename-command", "HELLO", hello));

            assertRefused(Seawall.builder().redis("redis://" + credentials + address(redis) + path), cause);
        }
        assertThat(log.at("ERROR")).hasSize(2).allMatch(line -> line.contains(cause));
    }

    @Test
    void anErrorThatQuotesThePasswordIsCutShort() {
        RedisServer redis = fleet.own(RedisServer.start("--rename-command", "HELLO", ""));
        redis.call("CONFIG", "SET", "requirepass", "s3cret");

        new TwoNodes(fleet, "redis://:s3cret@" + address(redis)).assertContractHolds();

        assertThat(log.with("refuses HELLO 3")).hasSize(2);
    }

    @Test
    void aUserWhoMayNotUseTheNamespaceOrItsCommandsFailsTheStart() {
        admitOnlyShop(fleet.redis(), DeployingPage.aclRules());
        assertRefused(shop("").namespace("other"), "ACL lacks a permission");

        for (String rule : List.of("-eval", "-time", "-hset")) {
            admitOnlyShop(fleet.redis(), DeployingPage.aclRules());
            fleet.redis().call("ACL", "SETUSER", "shop", rule);
            assertRefused(shop(""), "ACL lacks a permission");
        }
    }

    @Test
    void serversOfTheWrongKindFailTheStart() {
        RedisServer scriptless = fleet.own(RedisServer.start("--rename-command", "EVAL", ""));

        assertRefused(Seawall.builder().redis(scriptless.uri()), "does not run Lua scripts");
        assertRefused(Seawall.builder().redis(uri("", "," + address(scriptless))), "it is not a Cluster");
    }

    @ParameterizedTest
    @CsvSource({"-get", "-set", "-pttl"})
    void aPermissionThatOnlyReadsMissIsLoggedOnce(String rule) {
        List<String> rules = new ArrayList<>(DeployingPage.aclRules());
        rules.add(rule);
        admitOnlyShop(fleet.redis(), rules);
        SeawallCache<Long, String> cache = rows(fleet.node(patient(shop("")))).build(id -> "row");
        // Only the lease of a key that exists needs PTTL.
        fleet.redis().call("SET", "shop:rows:" + TwoNodes.IDS.get(0), "garbage");

        assertThat(cache.getAll(TwoNodes.IDS)).hasSameSizeAs(TwoNodes.IDS);

        assertThat(log.at("ERROR")).singleElement().asString().contains("ACL lacks a permission");
    }

    @Test
    void aPasswordThatChangesLaterIsLoggedOnceAndTheNodeRecovers() {
        RedisServer redis = fleet.redis();
        redis.call("CONFIG", "SET", "requirepass", "s3cret");
        Table table = new Table().with(1, "old");
        Seawall node = fleet.node(patient(Seawall.builder().redis(uri(":s3cret@", ""))));
        SeawallCache<Long, String> cache = rows(node).build(table);
        SeawallCache<Long, String> strong = node.cache("strong", Long.class, String.class)
                .consistency(Consistency.STRONG)
                .build(table);
        cache.get(1L);

        redis.call("CONFIG", "SET", "requirepass", "another s3cret");
        redis.call("CLIENT", "KILL", "USER", "default");
        awaitOutage(node);
        await().until(() -> info(redis, "errorstat_WRONGPASS") >= 3);

        assertThat(log.at("ERROR")).singleElement().asString().contains("wrong credentials");
        assertThatThrownBy(() -> strong.write(1L, () -> {}))
                .isInstanceOf(RedisUnavailableException.class)
                .hasMessageContaining("wrong credentials")
                .hasMessageNotContaining("s3cret");
        cache.write(1L, () -> table.put(1, "new"));
        assertThat(cache.get(1L)).isEqualTo("new");

        redis.call("CONFIG", "SET", "requirepass", "s3cret");
        awaitRedis(node);
        assertThat(rows(fleet.node(uri(":s3cret@", ""))).build(table).get(1L)).isEqualTo("new");
        assertThat(log.with("is in use again")).hasSize(1);
    }

    @Test
    void aUsersOwnLettuceResourcesAreUsedAndLeftRunning() throws Exception {
        ClientResources resources = ClientResources.create();
        fleet.<AutoCloseable>own(() -> resources.shutdown(0, 2, SECONDS).get());
        RedisClient client =
                fleet.own(RedisClient.create(resources, fleet.redis().uri()));
        RedisCommands<String, String> theirs = client.connect().sync();
        TwoNodes nodes = new TwoNodes(fleet, fleet.builder().clientResources(resources));
        nodes.assertContractHolds();
        assertThat(Thread.getAllStackTraces().keySet().stream()
                        .map(Thread::getName)
                        .filter(name -> name.startsWith("lettuce-timer")))
                .hasSize(1);

        fleet.kill(nodes.writerNode);
        fleet.kill(nodes.readerNode);

        await().until(() -> info(fleet.redis(), "tracking_clients") == 0);
        assertThat(resources.eventExecutorGroup().submit(() -> "running").get()).isEqualTo("running");
        assertThat(theirs.ping()).isEqualTo("PONG");
        assertThat(client.connect().sync().ping()).isEqualTo("PONG");
    }

    private void assertRefused(Seawall.Builder builder, String cause) {
        assertThatThrownBy(() -> fleet.node(patient(builder)))
                .isInstanceOf(SeawallException.class)
                .hasMessageContaining(cause)
                .hasMessageNotContaining("s3cret")
                .hasNoCause();
    }

    private Seawall.Builder shop(String path) {
        return Seawall.builder().namespace("shop").redis(uri("shop:password@", path));
    }

    private String uri(String credentials, String path) {
        return "redis://" + credentials + address(fleet.redis()) + path;
    }
}
