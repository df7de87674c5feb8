package dev.seawall.shop;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;

/** Made-up customers, so that the dashboard has something to show. */
final class Traffic implements AutoCloseable {
    private static final int PAUSE_MILLIS = 5;
    private static final int PRODUCTS = 1000;
    private static final List<String> SEARCHES = List.of("product", "product+1", "kettle", "product+42", "teapot");

    private final String shop;
    private final Random random = new Random();
    private final Semaphore customers = new Semaphore(32);
    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final ScheduledExecutorService clock = Executors.newSingleThreadScheduledExecutor();

    Traffic(String shop) {
        this.shop = shop;
        var unused = clock.scheduleWithFixedDelay(this::visit, 0, PAUSE_MILLIS, MILLISECONDS);
    }

    /** Nobody reads the answers: the dashboard shows what became of the requests. */
    private void visit() {
        if (customers.tryAcquire()) {
            var unused = http.sendAsync(
                            nextRequest().timeout(Duration.ofSeconds(10)).build(),
                            HttpResponse.BodyHandlers.discarding())
                    .whenComplete((answer, failure) -> customers.release());
        }
    }

    private HttpRequest.Builder nextRequest() {
        double kind = random.nextDouble();
        if (kind < 0.002) {
            return to("/products/" + popular(PRODUCTS) + "/price?price=" + random.nextInt(5, 100))
                    .POST(HttpRequest.BodyPublishers.noBody());
        } else if (kind < 0.1) {
            return to("/products/" + random.nextInt(50_000, 100_000)); // No such product.
        } else if (kind < 0.17) {
            return to("/products?page=" + (popular(5) - 1));
        } else if (kind < 0.22) {
            return to("/search?text=" + SEARCHES.get(popular(SEARCHES.size()) - 1));
        } else if (kind < 0.35) {
            return to("/products/" + popular(50) + "/stock");
        }
        return to("/products/" + popular(PRODUCTS));
    }

    /** Returns a number from 1 to the highest, where n comes about 1/n as often as the first. */
    private int popular(int highest) {
        return (int) Math.pow(highest + 1, random.nextDouble());
    }

    private HttpRequest.Builder to(String path) {
        return HttpRequest.newBuilder(URI.create(shop + path));
    }

    @Override
    public void close() {
        clock.shutdownNow();
    }
}
