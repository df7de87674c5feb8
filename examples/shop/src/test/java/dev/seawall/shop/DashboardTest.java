package dev.seawall.shop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.seawall.testkit.RedisServer;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;

/** One story, because the shop and the browser are slow to start. It leaves screenshots in {@code target/screenshots}. */
class DashboardTest {
    static final String MARKUP = "<img/src=x/onerror=alert(1)></code><b>";
    static final String PROTECTED = "The database is protected";

    @AutoClose
    final LocalShop shop = new LocalShop();

    @AutoClose
    final RedisServer redis = RedisServer.start();

    @AutoClose
    final Browser browser = new Browser();

    @Test
    void theDashboardFollowsAnOutageAndTheRecovery() throws IOException {
        String url = shop.start(
                "--server.port=0", "--seawall.redis-timeout=5s", "--spring.data.redis.url=" + redis.uri(), "--traffic");
        browser.emulate(1280, 1000, "light");
        browser.open(shop.dashboard());

        showsAHealthyShop();
        showsKeysAsText(url);
        followsAnOutage();
        fitsAPhone();
        followsTheRecovery();
        assertThat(browser.complaints()).isEmpty();
        asksForNothingButItsOwnAddress();
        saysThatTheServiceIsGone();
    }

    void showsAHealthyShop() throws IOException {
        eventually(() -> {
            assertThat(browser.text("#headline")).isEqualTo(PROTECTED);
            assertThat(browser.text("#redis")).contains("Connected", "1 node");
            assertThat(readsFrom("memory")).isPositive();
            assertThat(readsFrom("filter")).isPositive();
            assertThat(browser.texts(".cache .open")).contains("pages", "products", "searches", "stock");
            assertThat(browser.texts("#hot-keys .owner")).contains("products");
        });
        assertThat(browser.evaluate("document.body.textContent")).asString().doesNotContain("Product 1");
        browser.screenshot("desktop");
    }

    void showsKeysAsText(String url) {
        URI search = URI.create(url + "/search?text=" + URLEncoder.encode(MARKUP, UTF_8));
        browser.click(".cache .open", "searches");
        eventually(() -> {
            for (int i = 0; i < 5; i++) {
                search.toURL().openStream().close();
            }
            assertThat(browser.texts(".hot code")).contains(MARKUP);
        });
        assertThat(browser.evaluate("document.querySelectorAll('img, b').length"))
                .isEqualTo(0L);
        browser.click(".cache .open", "searches");
    }

    void followsAnOutage() throws IOException {
        redis.kill();
        eventually(() -> {
            assertThat(browser.text("#verdict")).contains("Redis is out");
            assertThat(browser.text("#redis")).contains("Outage");
            assertThat(browser.text("#answers-chart .plot text")).contains("Redis outage");
            assertThat(readsFrom("redis")).isZero();
            assertThat(readsFrom("filter")).isZero();
            assertThat(readsFrom("database")).isPositive();
        });
        browser.screenshot("desktop-outage");
    }

    void fitsAPhone() throws IOException {
        Object light = background();
        browser.emulate(360, 740, "dark");
        assertThat(background()).isNotEqualTo(light);
        assertThat(browser.evaluate("document.documentElement.scrollWidth")).isEqualTo(360L);
        eventually(() -> assertThat(browser.evaluate(
                        "document.getElementById('gate').getBoundingClientRect().bottom < innerHeight"))
                .as("the verdict, Redis and the gate are on the first screen")
                .isEqualTo(true));
        browser.screenshot("phone-outage");
        browser.emulate(1280, 1000, "light");
    }

    void followsTheRecovery() throws IOException {
        redis.restart();
        eventually(() -> {
            assertThat(browser.text("#headline")).isEqualTo(PROTECTED);
            assertThat(browser.text("#redis")).contains("Connected");
            assertThat(readsFrom("filter")).isPositive();
        });

        // The node keeps the history, so whoever comes late still sees the outage.
        browser.open(shop.dashboard());
        eventually(() -> assertThat(browser.text("#answers-chart .plot text")).contains("Redis outage"));
        browser.screenshot("desktop-recovered");
        browser.element("#answers-chart .plot").sendKeys(Keys.ARROW_LEFT);
        assertThat(browser.text(".cursor-label")).matches("\\d\\d:\\d\\d:\\d\\d");
    }

    void asksForNothingButItsOwnAddress() {
        assertThat(
                        browser.evaluate(
                                "[...new Set(performance.getEntriesByType('resource').map(each => each.name.split('?')[0]))].join()"))
                .isEqualTo(shop.dashboard());
    }

    void saysThatTheServiceIsGone() throws IOException {
        shop.close();
        eventually(() -> {
            assertThat(browser.text("#headline")).isEqualTo("The service is not answering");
            assertThat(browser.text("#advice")).contains("The figures below are from");
        });
        assertThat(browser.element("#redis").getCssValue("filter")).contains("grayscale");
        browser.screenshot("desktop-silent");
    }

    double readsFrom(String place) {
        String figure = browser.text("#answers-chart .legend [data-series=" + place + "] dd");
        assertThat(figure).isNotEmpty();
        return Double.parseDouble(figure.replace(",", ""));
    }

    Object background() {
        return browser.evaluate("getComputedStyle(document.documentElement).backgroundColor");
    }

    static void eventually(ThrowingRunnable assertions) {
        eventually(Duration.ofSeconds(40), assertions);
    }

    static void eventually(Duration limit, ThrowingRunnable assertions) {
        Awaitility.await()
                .pollInSameThread()
                .pollInterval(Duration.ofMillis(200))
                .atMost(limit)
                .untilAsserted(assertions);
    }
}
