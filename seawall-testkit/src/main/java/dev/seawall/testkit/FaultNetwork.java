package dev.seawall.testkit;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/**
 * One client's links to many servers, for clients that discover their servers, as with Sentinel and Cluster. Point the
 * client's address resolver at {@link #route}. The servers' links to each other are not affected.
 *
 * <p>A fault set here covers all servers, also those that are first reached later. For a fault on one server's link,
 * use its {@link #proxy}.
 */
public final class FaultNetwork implements AutoCloseable {
    private final Map<Integer, FaultProxy> proxies = new HashMap<>();
    private Faults faults = Faults.NONE;
    private boolean closed;

    /** Creates a network with no faults. */
    public FaultNetwork() {}

    /** Returns the loopback port to connect to in place of a server's own. */
    public int route(int serverPort) {
        return proxy(serverPort).port();
    }

    /** Returns the link to one server, and creates it on first use. */
    public synchronized FaultProxy proxy(int serverPort) {
        if (closed) {
            throw new IllegalStateException("This network is closed");
        }
        return proxies.computeIfAbsent(serverPort, port -> FaultProxy.to(port, faults));
    }

    /** Applies {@link FaultProxy#delay} to every link. */
    public synchronized void delay(Duration oneWay) {
        faults = faults.withDelay(oneWay);
        proxies.values().forEach(proxy -> proxy.delay(oneWay));
    }

    /** Applies {@link FaultProxy#cut} to every link. */
    public synchronized void cut() {
        faults = faults.withCut();
        proxies.values().forEach(FaultProxy::cut);
    }

    /** Applies {@link FaultProxy#refuse} to every link. */
    public synchronized void refuse() {
        faults = faults.withRefusal();
        proxies.values().forEach(FaultProxy::refuse);
    }

    /** Applies {@link FaultProxy#reset} to every link. */
    public synchronized void reset() {
        proxies.values().forEach(FaultProxy::reset);
    }

    /** Applies {@link FaultProxy#restore} to every link, which also undoes the faults of single links. */
    public synchronized void restore() {
        faults = Faults.NONE;
        proxies.values().forEach(FaultProxy::restore);
    }

    /** Closes every link. */
    @Override
    public synchronized void close() {
        closed = true;
        proxies.values().forEach(FaultProxy::close);
    }
}
