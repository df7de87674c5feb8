package dev.seawall.shop;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;
import org.openqa.selenium.logging.LogType;

/** The Chromium that is installed, headless. Given a driver, Selenium downloads nothing. */
final class Browser implements AutoCloseable {
    private final ChromeDriver driver;

    Browser() {
        File chromedriver = find("SEAWALL_CHROMEDRIVER", "chromedriver")
                .orElseThrow(() -> new IllegalStateException("This test needs Chromium and its driver."
                        + " Put chromedriver on PATH, or name it in SEAWALL_CHROMEDRIVER."));
        ChromeOptions options = new ChromeOptions()
                .addArguments(
                        "--headless",
                        "--hide-scrollbars",
                        "--disable-gpu",
                        "--disable-quic",
                        "--disable-dev-shm-usage",
                        "--no-first-run",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox"); // Chromium refuses to start otherwise.
        }
        find("SEAWALL_CHROMIUM", "chromium", "chromium-browser", "google-chrome")
                .ifPresent(options::setBinary);
        driver = new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(chromedriver)
                        .build(),
                options);
    }

    private static Optional<File> find(String variable, String... names) {
        return Optional.ofNullable(System.getenv(variable))
                .map(File::new)
                .or(() -> Stream.of(names)
                        .flatMap(name -> Stream.of(System.getenv("PATH").split(File.pathSeparator))
                                .map(directory -> new File(directory, name)))
                        .filter(File::canExecute)
                        .findFirst());
    }

    void open(String url) {
        driver.get(url);
    }

    void emulate(int width, int height, String colorScheme) {
        driver.executeCdpCommand(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
        driver.executeCdpCommand(
                "Emulation.setEmulatedMedia",
                Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", colorScheme))));
    }

    WebElement element(String selector) {
        return driver.findElement(By.cssSelector(selector));
    }

    /** Clicks the match that has this text. One script finds and clicks it, since rows change places. */
    void click(String selector, String text) {
        driver.executeScript(
                "[...document.querySelectorAll(arguments[0])].find(each => each.textContent === arguments[1]).click()",
                selector,
                text);
    }

    /** Returns the visible text of each match. One script reads them all, since the page redraws every second. */
    List<String> texts(String selector) {
        List<?> texts = (List<?>) driver.executeScript(
                "return [...document.querySelectorAll(arguments[0])]"
                        + ".filter(each => each.checkVisibility()).map(each => each.textContent)",
                selector);
        return texts.stream().map(String::valueOf).toList();
    }

    String text(String selector) {
        return String.join("\n", texts(selector));
    }

    Object evaluate(String expression) {
        return driver.executeScript("return " + expression);
    }

    /** Returns the errors and warnings since the last call, which include what the page's policy refused. */
    List<String> complaints() {
        return driver.manage().logs().get(LogType.BROWSER).getAll().stream()
                .map(LogEntry::getMessage)
                .toList();
    }

    void screenshot(String name) throws IOException {
        Path folder = Files.createDirectories(Path.of("target", "screenshots"));
        Files.write(folder.resolve(name + ".png"), driver.getScreenshotAs(OutputType.BYTES));
    }

    @Override
    public void close() {
        driver.quit();
    }
}
