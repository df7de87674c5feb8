package dev.seawall.bench.contender;

import io.lettuce.core.resource.ClientResources;
import io.lettuce.core.resource.NettyCustomizer;
import io.netty.channel.Channel;
import io.netty.handler.flush.FlushConsolidationHandler;

/** Lets concurrent commands share a system call, with the Netty handler that Seawall uses for it. */
final class MergedFlushes implements NettyCustomizer {
    /** As for Seawall. */
    private static final int COMMANDS_PER_FLUSH = 16;

    private MergedFlushes() {}

    /** Lettuce's threads: with the handler if {@code tuned}, and otherwise as they come. */
    static ClientResources resources(boolean tuned) {
        return tuned
                ? ClientResources.builder().nettyCustomizer(new MergedFlushes()).build()
                : ClientResources.create();
    }

    static void addTo(Channel channel) {
        channel.pipeline().addFirst(new FlushConsolidationHandler(COMMANDS_PER_FLUSH, true));
    }

    @Override
    public void afterChannelInitialized(Channel channel) {
        addTo(channel);
    }
}
