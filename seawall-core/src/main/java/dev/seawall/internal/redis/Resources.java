package dev.seawall.internal.redis;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.lettuce.core.event.DefaultEventPublisherOptions;
import io.lettuce.core.metrics.CommandLatencyRecorder;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.NettyCustomizer;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.nio.AbstractNioChannel;
import io.netty.handler.flush.FlushConsolidationHandler;
import io.netty.util.concurrent.EventExecutor;
import java.io.IOException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lettuce's threads, set up so that commands which are waiting for the connection's thread leave in one system call. A
 * lone command waits for nothing.
 *
 * <p>An {@link Error} ends one of Netty's event loops for good. Netty neither replaces it nor closes its sockets, so this does.
 */
final class Resources {
    private static final Logger log = LoggerFactory.getLogger(Resources.class);

    /** Few enough that Redis can start on these while the next are being written. */
    private static final int COMMANDS_PER_FLUSH = 16;

    private final @Nullable ClientResources usersOwn;
    private final ClientResources lettuce;
    private final Set<Channel> channels = ConcurrentHashMap.newKeySet();
    private volatile @Nullable EventLoopGroup eventLoops;

    Resources(@Nullable ClientResources usersOwn) {
        this(usersOwn, /* borrowsThreads= */ true);
    }

    private Resources(@Nullable ClientResources usersOwn, boolean borrowsThreads) {
        this.usersOwn = usersOwn;
        // Not mutate(), which hands the ownership of the threads on.
        ClientResources.Builder builder = ClientResources.builder();
        if (usersOwn == null) {
            builder.socketAddressResolver(new ServerUri.Resolver(null))
                    // Lettuce would otherwise keep histograms that nobody can read, if it finds their libraries.
                    .commandLatencyRecorder(CommandLatencyRecorder.disabled())
                    .nettyCustomizer(around(new NettyCustomizer() {}));
        } else {
            builder.eventBus(usersOwn.eventBus())
                    .addressResolverGroup(usersOwn.addressResolverGroup())
                    .socketAddressResolver(new ServerUri.Resolver(usersOwn.socketAddressResolver()))
                    .tracing(usersOwn.tracing())
                    .commandLatencyRecorder(usersOwn.commandLatencyRecorder())
                    .commandLatencyPublisherOptions(DefaultEventPublisherOptions.disabled())
                    .nettyCustomizer(around(usersOwn.nettyCustomizer()));
            if (borrowsThreads) {
                builder.eventLoopGroupProvider(usersOwn.eventLoopGroupProvider())
                        .eventExecutorGroup(usersOwn.eventExecutorGroup())
                        .timer(usersOwn.timer());
            }
        }
        lettuce = builder.build();
    }

    ClientResources forLettuce() {
        return lettuce;
    }

    boolean hasLostThread() {
        EventLoopGroup group = eventLoops;
        return group != null
                && StreamSupport.stream(group.spliterator(), false).anyMatch(EventExecutor::isShuttingDown);
    }

    /** The clients have let go of the event loops, so their end is no loss. */
    void forgetThreads() {
        eventLoops = null;
    }

    /** Returns the same settings on new threads, which are Seawall's own. */
    Resources onNewThreads() {
        return new Resources(usersOwn, /* borrowsThreads= */ false);
    }

    /** Leaves running whatever is borrowed from the application. It blocks for a few seconds at most. */
    void close() {
        lettuce.shutdown(0, 2, SECONDS).awaitUninterruptibly(3, SECONDS);
        channels.stream()
                .filter(channel -> channel.eventLoop().isShuttingDown())
                .forEach(Resources::closeSocket);
    }

    private static void closeSocket(Channel channel) {
        try {
            if (channel.unsafe() instanceof AbstractNioChannel.NioUnsafe nio) {
                nio.ch().close();
            } else {
                channel.unsafe().closeForcibly();
            }
        } catch (IOException e) {
            log.debug("The socket of a dead event loop could not be closed", e);
        }
    }

    private NettyCustomizer around(NettyCustomizer theirs) {
        return new NettyCustomizer() {
            @Override
            public void afterBootstrapInitialized(Bootstrap bootstrap) {
                theirs.afterBootstrapInitialized(bootstrap);
                eventLoops = bootstrap.config().group();
            }

            @Override
            public void afterChannelInitialized(Channel channel) {
                channels.add(channel);
                var unused = channel.closeFuture().addListener(closed -> channels.remove(channel));
                channel.pipeline().addFirst(new FlushConsolidationHandler(COMMANDS_PER_FLUSH, true));
                theirs.afterChannelInitialized(channel);
            }
        };
    }
}
