package dev.seawall.drills;

import java.time.Duration;
import java.util.function.IntToLongFunction;

/**
 * A fixed number of reads. A thread that falls behind catches up, so a slow contender gets no fewer.
 *
 * @param interval the time from one read to the next, over all nodes
 */
record Traffic(int reads, Duration interval, int threadsPerNode, IntToLongFunction rowOfRead) {
    static Traffic burst(int reads, int threadsPerNode, IntToLongFunction rowOfRead) {
        return new Traffic(reads, Duration.ZERO, threadsPerNode, rowOfRead);
    }

    static Traffic steady(int perSecond, Duration length, int threadsPerNode, IntToLongFunction rowOfRead) {
        Duration interval = Duration.ofSeconds(1).dividedBy(perSecond);
        return new Traffic((int) length.dividedBy(interval), interval, threadsPerNode, rowOfRead);
    }
}
