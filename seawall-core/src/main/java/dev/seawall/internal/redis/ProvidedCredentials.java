package dev.seawall.internal.redis;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.seawall.internal.runtime.Clock;
import dev.seawall.internal.runtime.Futures;
import dev.seawall.internal.runtime.OperationalException;
import dev.seawall.internal.runtime.Threads;
import io.lettuce.core.RedisCredentials;
import io.lettuce.core.RedisCredentialsProvider;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Flux;

/**
 * Asks the application's provider at each login, and keeps open connections logged in with its latest answer. A
 * provider does not say when its token expires, so it is asked again twice a minute, and whenever it streams a new one.
 */
final class ProvidedCredentials implements Credentials {
    private static final Logger log = LoggerFactory.getLogger(ProvidedCredentials.class);

    private static final Duration RENEWAL = Duration.ofSeconds(30);
    private static final Duration PATIENCE = Duration.ofSeconds(10);
    private static final Duration TICK = Duration.ofMillis(100);

    private final RedisCredentialsProvider provider;
    private final Clock clock;
    private final ExecutorService executor;
    private final Disposable stream;
    private final Map<Connection, Session> loggedIn = new ConcurrentHashMap<>();
    private final AtomicReference<@Nullable CompletableFuture<Login>> asking = new AtomicReference<>();
    private final AtomicBoolean changed = new AtomicBoolean();
    private final AtomicBoolean failing = new AtomicBoolean();

    // Only the timer touches these.
    private long renewedAt;
    private CompletableFuture<Void> renewal = Futures.done();

    private record Session(Login login, Function<Login, CompletableFuture<Connection>> connect) {}

    ProvidedCredentials(RedisCredentialsProvider provider, Clock clock, Threads threads) {
        this.provider = provider;
        this.clock = clock;
        executor = threads.logins();
        renewedAt = clock.now();
        stream = provider.supportsStreaming()
                ? Flux.defer(provider::credentials)
                        .subscribe(
                                next -> changed.set(true),
                                failure -> log.warn(
                                        "The credentials provider's stream failed. It is still asked twice a minute: {}",
                                        failure.toString()))
                : Disposables.disposed();
        threads.timer().every(TICK, this::renewIfDue);
    }

    /** Logins at the same time share one answer. A provider may block, so it runs on a thread of its own. */
    @Override
    public CompletableFuture<Login> current() {
        return Futures.shared(
                asking,
                () -> Futures.attempt(this::askWithPatience)
                        .exceptionallyCompose(failure -> failedFuture(explain(Futures.causeOf(failure)))));
    }

    /** A call that is given up is interrupted, or a few of them would take every thread for good. */
    private CompletableFuture<Login> askWithPatience() {
        CompletableFuture<Login> answer = new CompletableFuture<>();
        Future<?> call = executor.submit(() -> Futures.relay(Futures.attempt(() -> completedFuture(ask())), answer));
        return answer.orTimeout(PATIENCE.toNanos(), NANOSECONDS).whenComplete((login, failure) -> {
            if (failure instanceof TimeoutException) {
                call.cancel(true);
            }
        });
    }

    private Login ask() {
        RedisCredentials credentials = provider.resolveCredentials().block(PATIENCE);
        if (credentials == null) {
            throw new IllegalStateException("it gave no credentials");
        }
        return Login.of(credentials);
    }

    /** The cause is left out of the chain, where it could pass for a failure of Redis or of its certificate. */
    private static OperationalException explain(Throwable failure) {
        String what = failure instanceof TimeoutException
                ? "gave no answer in " + PATIENCE.toSeconds() + " s"
                : "failed with " + failure;
        return new OperationalException("the credentials provider " + what, null);
    }

    @Override
    public void track(Connection connection, Login login, Function<Login, CompletableFuture<Connection>> connect) {
        loggedIn.put(connection, new Session(login, connect));
    }

    private void renewIfDue() {
        loggedIn.keySet().removeIf(connection -> !connection.isOpen());
        if (loggedIn.isEmpty() || !renewal.isDone()) {
            return;
        }
        if (changed.getAndSet(false) || clock.now() - renewedAt >= RENEWAL.toNanos()) {
            renewedAt = clock.now();
            renewal = current().thenCompose(this::logInAgain);
            Futures.whenDone(renewal, (done, failure) -> report(failure));
        }
    }

    private CompletableFuture<Void> logInAgain(Login login) {
        return Futures.all(loggedIn.entrySet().stream()
                .filter(entry -> !login.isEmpty() && !entry.getValue().login().equals(login))
                .map(entry -> logInAgain(
                        entry.getKey(), new Session(login, entry.getValue().connect())))
                .toList());
    }

    /** The login is first tried on a new connection, because a {@linkplain Connection#logIn refusal can end a busy one}. */
    private CompletableFuture<Void> logInAgain(Connection connection, Session session) {
        return session.connect()
                .apply(session.login())
                .thenAccept(Connection::close)
                .thenCompose(accepted -> connection.logIn(session.login()))
                .thenRun(() -> loggedIn.replace(connection, session))
                .exceptionallyCompose(failure -> connection.isOpen() ? failedFuture(failure) : Futures.done());
    }

    private void report(@Nullable Throwable failure) {
        boolean failedBefore = failing.getAndSet(failure != null);
        if (failure != null && !failedBefore) {
            log.warn(
                    "The login to Redis cannot be renewed: {}. Open connections keep the old one, and this is tried again.",
                    Failures.describe(failure));
        } else if (failure == null && failedBefore) {
            log.info("The login to Redis is renewed");
        }
    }

    @Override
    public void close() {
        stream.dispose();
    }
}
