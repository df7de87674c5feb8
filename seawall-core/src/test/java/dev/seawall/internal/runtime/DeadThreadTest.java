package dev.seawall.internal.runtime;

import static dev.seawall.support.Fleet.rows;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.seawall.Seawall;
import dev.seawall.SeawallCache;
import dev.seawall.support.Fleet;
import dev.seawall.support.Hold;
import dev.seawall.support.Logs;
import dev.seawall.support.Table;
import dev.seawall.testkit.FaultProxy;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.NettyCustomizer;
import io.netty.channel.Channel;
import io.netty.channel.nio.NioEventLoop;
import io.netty.channel.nio.NioTask;
import java.io.IOException;
import java.nio.channels.Pipe;
import java.nio.channels.SelectionKey;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RunnableScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A node outlives its own threads. */
class DeadThreadTest {
    @RegisterExtension
    final Fleet fleet = new Fleet();

    @RegisterExtension
    final Logs log = new Logs();

    private final Table table = new Table().with(1, "old").with(2, "old");
    private final List<Channel> channels = new CopyOnWriteArrayList<>();

    @Test
    void afterItsEventLoopHasDiedANodeAnswersItsCallsAndComesBack() throws IOException {
        FaultProxy link = fleet.link();
        Seawall node = fleet.node(watched().redis(link.uri()).redisTimeout(ofSeconds(30)));
        SeawallCache<Long, String> cache = rows(node).build(table);
        assertThat(cache.get(1L)).isEqualTo("old");
        fleet.awaitFills();
        Channel first = channels.get(0);
        link.holdReplies();
        CompletableFuture<String> inFlight = cache.getAsync(2L);
        await().until(() -> fleet.redis().call("EXISTS", Fleet.keyOf(2)).equals(1L));

        kill((NioEventLoop) first.eventLoop());

        Fleet.awaitOutage(node);
        assertThat(inFlight).succeedsWithin(ofSeconds(20)).isEqualTo("old");
        link.restore();
        Fleet.awaitRedis(node);
        await().until(() -> !first.isOpen());
        rows(fleet.node()).build().write(1L, () -> table.put(1, "new"));
        await().until(() -> cache.get(1L).equals("new"));
        assertThat(log.at("ERROR")).anyMatch(line -> line.contains("An I/O thread has died"));
    }

    @Test
    void theEndOfANodeThatSharesTheThreadsIsNoDeath() {
        Seawall.Builder sharing = watched().redis(fleet.redis().uri());
        Seawall leaving = fleet.node(sharing);
        Seawall staying = fleet.node(sharing);
        Fleet.awaitRedis(leaving, staying);

        leaving.close();
        for (int beat = 0; beat < 2; beat++) {
            Fleet.awaitHeartbeat(staying);
        }

        assertThat(channels)
                .anyMatch(Channel::isOpen)
                .noneMatch(channel -> channel.eventLoop().isShuttingDown());
        assertThat(log.at("ERROR")).isEmpty();
    }

    @Test
    void aClosedNodeLeavesNoCallUnderWatch() {
        Seawall node = fleet.node();
        CompletableFuture<String> endless = rows(node).build(table).getAsync(1L, id -> new CompletableFuture<>());
        await().until(() -> node.stats().runningLoads() == 1);

        fleet.kill(node);

        // The watchdog outlives the node, and would hold on to the application's classes through an open call.
        assertThat(endless).failsWithin(ofSeconds(20)).withThrowableOfType(ExecutionException.class);
    }

    @Test
    void aCallDoesNotWaitForAnEventLoopThatIsBlocked() {
        Seawall node = fleet.node(watched().redis(fleet.redis().uri()).redisTimeout(ofMillis(200)));
        SeawallCache<Long, String> cache = rows(node).build(table);
        Hold blocked = new Hold();
        var unused = channels.get(0).eventLoop().submit(() -> {
            blocked.stopHere();
            return null;
        });
        blocked.awaitReached();

        try {
            assertThat(cache.getAsync(1L)).succeedsWithin(ofSeconds(20)).isEqualTo("old");
            Fleet.awaitRedis(node);
        } finally {
            blocked.release();
        }
    }

    @Test
    void aTimerWhoseThreadDiesGoesOnWithEveryRepeatingTask() {
        AtomicBoolean fatal = new AtomicBoolean();
        AtomicInteger runs = new AtomicInteger();
        Threads threads = new Threads(new Clock() {
            @Override
            protected ScheduledThreadPoolExecutor newScheduler(ThreadFactory factory) {
                return new ScheduledThreadPoolExecutor(1, factory) {
                    @Override
                    protected void beforeExecute(Thread thread, Runnable task) {
                        if (((RunnableScheduledFuture<?>) task).isPeriodic() && fatal.get()) {
                            throw new OutOfMemoryError("in the scheduler");
                        }
                    }
                };
            }
        });
        fleet.own(threads::close);
        threads.timer().every(ofMillis(1), runs::incrementAndGet);

        fatal.set(true);
        await().until(() -> log.at("ERROR").size() >= 3);
        fatal.set(false);

        int before = runs.get();
        await().until(() -> runs.get() > before + 3);
    }

    @Test
    void aRepeatingTaskGoesOnThoughItsFailureCannotBeLogged() {
        AtomicInteger runs = new AtomicInteger();
        Threads threads = new Threads(new Clock());
        fleet.own(threads::close);

        threads.timer().every(ofMillis(1), () -> {
            if (runs.incrementAndGet() == 1) {
                throw new UnloggableException();
            }
        });

        await().until(() -> runs.get() > 1);
    }

    private static final class UnloggableException extends RuntimeException {
        private static final long serialVersionUID = 1L;

        @Override
        public String getMessage() {
            throw new OutOfMemoryError("in the logger");
        }
    }

    private Seawall.Builder watched() {
        ClientResources resources = ClientResources.builder()
                .nettyCustomizer(new NettyCustomizer() {
                    @Override
                    public void afterChannelInitialized(Channel channel) {
                        channels.add(channel);
                    }
                })
                .build();
        fleet.own(() -> resources.shutdown(0, 2, SECONDS).await(5, SECONDS));
        return Seawall.builder().clientResources(resources);
    }

    /** Netty logs what a task or a handler throws. An error from its selection loop ends the thread, as on a full heap. */
    private void kill(NioEventLoop loop) throws IOException {
        Pipe pipe = Pipe.open();
        fleet.own(pipe.source());
        fleet.own(pipe.sink()).configureBlocking(false);
        loop.register(pipe.sink(), SelectionKey.OP_WRITE, new NioTask<Pipe.SinkChannel>() {
            @Override
            public void channelReady(Pipe.SinkChannel channel, SelectionKey key) {
                throw new OutOfMemoryError("in the event loop");
            }

            @Override
            public void channelUnregistered(Pipe.SinkChannel channel, Throwable cause) {}
        });
        await().until(loop::isShuttingDown);
    }
}
