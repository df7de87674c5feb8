package dev.seawall.internal.gate;

import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/** A simulated database that shares its capacity among the running queries, so that each slows all the others. */
final class Database {
    private record Query(double doneAt, Runnable then) {}

    int answered;
    int mostRunning;

    private final Simulation simulation;
    private final IntToDoubleFunction slowdown;
    private final PriorityQueue<Query> running = new PriorityQueue<>(Comparator.comparingDouble(Query::doneAt));

    /** The work that a query which had always been running would have done. */
    private double progress;

    private long progressAt;
    private long version;

    /** {@code slowdown} is the factor by which so many queries at once each take longer than one alone. */
    Database(Simulation simulation, IntToDoubleFunction slowdown) {
        this.simulation = simulation;
        this.slowdown = slowdown;
    }

    /** The most queries a second that any concurrency gets, if one alone takes {@code nanos}. */
    double bestThroughput(long nanos) {
        return IntStream.rangeClosed(1, 5_000)
                .mapToDouble(queries -> queries / slowdown.applyAsDouble(queries) * 1e9 / (double) nanos)
                .max()
                .orElseThrow();
    }

    void query(long nanos, Runnable then) {
        advance();
        running.add(new Query(progress + (double) nanos, then));
        mostRunning = Math.max(mostRunning, running.size());
        scheduleNextAnswer();
    }

    private void advance() {
        if (!running.isEmpty()) {
            progress += (double) (simulation.now() - progressAt) / slowdown.applyAsDouble(running.size());
        }
        progressAt = simulation.now();
    }

    private void scheduleNextAnswer() {
        long scheduledIn = ++version;
        if (running.isEmpty()) {
            return;
        }
        double left = Math.max(0, running.peek().doneAt() - progress);
        simulation.after((long) (left * slowdown.applyAsDouble(running.size())), () -> {
            if (scheduledIn == version) {
                advance();
                Query done = running.remove();
                answered++;
                scheduleNextAnswer();
                done.then().run();
            }
        });
    }
}
