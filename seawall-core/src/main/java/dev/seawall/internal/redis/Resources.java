package dev.seawall.internal.redis;

import io.lettuce.core.event.DefaultEventPublisherOptions;
import io.lettuce.core.metrics.CommandLatencyRecorder;
import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.NettyCustomizer;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.handler.flush.FlushConsolidationHandler;
import org.jspecify.annotations.Nullable;

/**
 * Lettuce's threads, set up so that commands which are waiting for the connection's thread leave in one system call. A
 * lone command waits for nothing.
 */
final class Resources {
    /** Few enough that Redis can start on these while the next are being written. */
    private static final int COMMANDS_PER_FLUSH = 16;

    private Resources() {}

    /** Shutting the result down leaves running whatever it borrowed from the application. */
    static ClientResources on(@Nullable ClientResources usersOwn) {
        if (usersOwn == null) {
            return ClientResources.builder()
                    .socketAddressResolver(new ServerUri.Resolver(null))
                    // Lettuce would otherwise keep histograms that nobody can read, if it finds their libraries.
                    .commandLatencyRecorder(CommandLatencyRecorder.disabled())
                    .nettyCustomizer(flushingTogether(new NettyCustomizer() {}))
                    .build();
        }
        // Not mutate(), which hands the ownership of the threads on.
        return ClientResources.builder()
                .eventLoopGroupProvider(usersOwn.eventLoopGroupProvider())
                .eventExecutorGroup(usersOwn.eventExecutorGroup())
                .timer(usersOwn.timer())
                .eventBus(usersOwn.eventBus())
                .addressResolverGroup(usersOwn.addressResolverGroup())
                .socketAddressResolver(new ServerUri.Resolver(usersOwn.socketAddressResolver()))
                .tracing(usersOwn.tracing())
                .commandLatencyRecorder(usersOwn.commandLatencyRecorder())
                .commandLatencyPublisherOptions(DefaultEventPublisherOptions.disabled())
                .nettyCustomizer(flushingTogether(usersOwn.nettyCustomizer()))
                .build();
    }

    private static NettyCustomizer flushingTogether(NettyCustomizer usersOwn) {
        return new NettyCustomizer() {
            @Override
            public void afterBootstrapInitialized(Bootstrap bootstrap) {
                usersOwn.afterBootstrapInitialized(bootstrap);
            }

            @Override
            public void afterChannelInitialized(Channel channel) {
                channel.pipeline().addFirst(new FlushConsolidationHandler(COMMANDS_PER_FLUSH, true));
                usersOwn.afterChannelInitialized(channel);
            }
        };
    }
}
