package dev.seawall.shop;

import static dev.seawall.shop.DashboardTest.PROTECTED;
import static dev.seawall.shop.DashboardTest.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.seawall.testkit.FaultProxy;
import dev.seawall.testkit.PostgresServer;
import dev.seawall.testkit.RedisServer;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the page says in each kind of incident. One story, because a service and a browser are slow to start. */
class DashboardIncidentsTest {
    @AutoClose
    final RedisServer redis = RedisServer.start();

    @AutoClose
    final PostgresServer postgres = PostgresServer.start();

    @AutoClose
    final FaultProxy database = FaultProxy.to(postgres.port());

    @AutoClose
    Browser browser;

    Process service;
    String actuator;

    @AfterEach
    void stop() {
        if (service != null) {
            service.destroyForcibly().onExit().join();
        }
    }

    @Test
    void eachIncidentGetsItsHeadline(@TempDir Path folder) throws Exception {
        Path port = Files.createFile(folder.resolve("port"));
        String jdbcUrl = postgres.jdbcUrl().replace(":" + postgres.port() + "/", ":" + database.port() + "/");
        service = StagedService.start(redis.uri(), jdbcUrl, port);
        browser = new Browser();
        eventually(() -> assertThat(port).isNotEmptyFile());
        actuator = "http://127.0.0.1:" + Files.readString(port) + "/actuator";
        browser.emulate(1280, 1100, "light");
        browser.open(actuator + "/seawall");

        aFrozenDatabaseIsAWarningWithinSeconds();
        aFullRedisIsSaidOnThePageAndInHealth();
        hotKeysOfTwoCachesAreComparable();
        aNewHotKeyLeadsWithin15Seconds();
        showsWhichTablesWritesCostACacheTheMost();
        sortsAndPagesAThousandCaches();
        assertThat(browser.complaints()).isEmpty();
        aPauseIsAGapInTheCharts();
        theFleetsKillSwitchComesWithTheCommandThatUndoesIt();
    }

    void aFrozenDatabaseIsAWarningWithinSeconds() throws IOException {
        eventually(() -> {
            assertThat(browser.text("#database .note")).startsWith("A load takes");
            assertThat(browser.text("#headline")).isEqualTo(PROTECTED);
        });
        database.cut();
        eventually(ofSeconds(15), () -> {
            assertThat(browser.text("#headline")).isEqualTo("Loads are not finishing");
            assertThat(browser.text("#database .note")).startsWith("A load has been running for");
        });
        assertThat(health()).isEqualTo("DEGRADED");
        browser.screenshot("frozen-database");
        database.restore();
    }

    void aFullRedisIsSaidOnThePageAndInHealth() throws IOException {
        redis.call("CONFIG", "SET", "maxmemory", "1");
        eventually(() -> assertThat(browser.text("#headline")).isEqualTo("Redis is full, and stores nothing new"));
        assertThat(browser.text("#redis .figure")).isEqualTo("Full");
        assertThat(health()).isEqualTo("DEGRADED");
        browser.screenshot("full-redis");

        redis.call("CONFIG", "SET", "maxmemory", "0");
        eventually(() -> {
            assertThat(browser.text("#headline")).isEqualTo(PROTECTED);
            assertThat(health()).isEqualTo("UP");
        });
    }

    void hotKeysOfTwoCachesAreComparable() {
        eventually(() -> {
            assertThat(browser.texts("#hot-keys p")).startsWith("kettle products", "logo images");
            List<Double> rates = figures("#hot-keys .value");
            assertThat(rates.get(0)).isBetween(12.0, 20.0);
            assertThat(rates.get(1)).isBetween(3.5, 6.5);
        });
        assertThat(barOf(2)).isBetween(barOf(1) / 5, barOf(1) / 2);
    }

    void aNewHotKeyLeadsWithin15Seconds() throws IOException {
        order("new key");
        eventually(
                ofSeconds(15), () -> assertThat(browser.texts("#hot-keys code")).startsWith("teapot", "kettle"));
        assertThat(browser.text("#headline")).isEqualTo(PROTECTED);
    }

    void showsWhichTablesWritesCostACacheTheMost() throws IOException {
        eventually(() -> assertThat(browser.texts("#tables p")).startsWith("public.stock offers"));
        browser.click(".cache .open", "offers");
        assertThat(browser.texts(".details .tables code")).startsWith("public.stock");
        browser.screenshot("tables");
        browser.click(".cache .open", "offers");
    }

    void sortsAndPagesAThousandCaches() throws IOException {
        order("tenants");
        browser.click("#columns button", "Hit rate");
        eventually(() -> {
            assertThat(browser.text("#range")).isEqualTo("1–20 of 1,004");
            assertThat(browser.texts(".cache .open")).hasSize(20).startsWith("searches", "offers");
        });
        browser.screenshot("thousand-caches");

        browser.click("#columns button", "Reads/s");
        eventually(() -> assertThat(browser.texts(".cache .open")).startsWith("products"));
        browser.element("#next").click();
        eventually(() -> assertThat(browser.text("#range")).isEqualTo("21–40 of 1,004"));
        browser.element("#search").sendKeys("ant-999");
        eventually(() -> assertThat(browser.texts(".cache .open")).containsExactly("tenant-999"));
    }

    void aPauseIsAGapInTheCharts() throws Exception {
        long gaps = count("#answers-chart .gap");
        signal("STOP");
        eventually(() -> assertThat(browser.text("#headline")).isEqualTo("The service is not answering"));
        signal("CONT");

        eventually(() -> {
            assertThat(browser.text("#findings")).contains("The service stood still");
            assertThat(count("#answers-chart .gap")).isGreaterThan(gaps);
        });
        assertThat(browser.evaluate("""
                        (plot => {
                          const gap = [...plot.querySelectorAll('.gap')].at(-1).getBBox();
                          const middle = gap.x + gap.width / 2;
                          return [...plot.querySelectorAll('.area')].map(area => area.getBBox())
                            .filter(area => area.x < middle && middle < area.x + area.width).length;
                        })(document.querySelector('#answers-chart .plot'))"""))
                .as("areas that are drawn across the gap")
                .isEqualTo(0L);
    }

    void theFleetsKillSwitchComesWithTheCommandThatUndoesIt() throws IOException {
        order("bypass");
        eventually(() -> assertThat(browser.text("#headline")).isEqualTo("The fleet's kill switch is on"));
        assertThat(browser.text("#commands code"))
                .isEqualTo("java -jar seawall-cli.jar mode --namespace=staged normal --fleet");
        assertThat(browser.text("#advice")).doesNotContain("products");
        browser.screenshot("kill-switch");
    }

    void order(String order) throws IOException {
        service.getOutputStream().write((order + "\n").getBytes(UTF_8));
        service.getOutputStream().flush();
    }

    void signal(String signal) throws IOException, InterruptedException {
        assertThat(new ProcessBuilder("sh", "-c", "kill -s " + signal + " " + service.pid())
                        .start()
                        .waitFor())
                .isZero();
    }

    String health() throws IOException {
        try (var body = URI.create(actuator + "/health/seawall").toURL().openStream()) {
            return new ObjectMapper().readTree(body).path("status").asText();
        }
    }

    List<Double> figures(String selector) {
        return browser.texts(selector).stream().limit(2).map(Double::valueOf).toList();
    }

    double barOf(int rank) {
        return browser.element("#hot-keys li:nth-child(" + rank + ") .bar span")
                .getSize()
                .getWidth();
    }

    long count(String selector) {
        return (Long) browser.evaluate("document.querySelectorAll('" + selector + "').length");
    }
}
