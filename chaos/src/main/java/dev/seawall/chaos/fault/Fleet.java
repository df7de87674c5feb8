package dev.seawall.chaos.fault;

import dev.seawall.chaos.history.Event.Died;
import dev.seawall.chaos.history.Recorder;
import dev.seawall.chaos.history.RunClock;
import dev.seawall.chaos.node.NodeCommand;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntFunction;

/** The live nodes. None outlasts {@link #close} or an orderly exit of this JVM, even if it is frozen. */
final class Fleet implements AutoCloseable {
    private static final int SIZE = 3;
    private static final long RECOVERY_LIMIT = 30 * RunClock.SECOND;
    private static final long STEADY_FOR = 400 * RunClock.MILLISECOND;

    private final RunClock clock;
    private final Recorder recorder;
    private final IntFunction<NodeProcess> launcher;
    private final List<NodeProcess> nodes = new CopyOnWriteArrayList<>();
    private final Thread exitHook = new Thread(() -> nodes.forEach(NodeProcess::kill));
    private int launched;

    Fleet(RunClock clock, Recorder recorder, IntFunction<NodeProcess> launcher) {
        this.clock = clock;
        this.recorder = recorder;
        this.launcher = launcher;
        Runtime.getRuntime().addShutdownHook(exitHook);
    }

    /** Starts nodes until there are enough. */
    void replenish() {
        List<NodeProcess> fresh = new ArrayList<>();
        while (nodes.size() < SIZE) {
            NodeProcess node = launcher.apply(++launched);
            nodes.add(node);
            fresh.add(node);
        }
        fresh.forEach(node -> node.tell(NodeCommand.REPORT));
        fresh.forEach(node -> node.tell(NodeCommand.START_WORK));
    }

    List<NodeProcess> nodes() {
        return List.copyOf(nodes);
    }

    void kill(NodeProcess node) {
        node.kill();
        bury(node);
    }

    void shutDown(List<NodeProcess> leaving) {
        leaving.forEach(NodeProcess::beginShutdown);
        for (NodeProcess node : leaving) {
            node.awaitShutdown();
            bury(node);
        }
    }

    /** Returns whether every node came to use Redis with nothing left to deliver, and stayed so for a moment. */
    boolean awaitRecovery() {
        long deadline = clock.now() + RECOVERY_LIMIT;
        long wellSince = clock.now();
        while (clock.now() < deadline) {
            if (!nodes.stream().allMatch(node -> node.tell(NodeCommand.REPORT))) {
                wellSince = clock.now();
            } else if (clock.now() - wellSince > STEADY_FOR) {
                return true;
            }
            RunClock.sleep(50);
        }
        return false;
    }

    private void bury(NodeProcess node) {
        nodes.remove(node);
        recorder.record(new Died(node.number, clock.now()));
    }

    @Override
    public void close() {
        nodes.forEach(this::kill);
        Runtime.getRuntime().removeShutdownHook(exitHook);
    }
}
