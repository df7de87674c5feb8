package dev.seawall.chaos.check;

/** The stated limits of the contract that can excuse a stale read, or an overlap of two holders. */
public enum Limit {
    AWAITING_REPLAY("a BOUNDED writer had yet to replay"),
    DIED_BEFORE_REPLAY("a BOUNDED writer died before it could replay"),
    AWAITING_RELAY("a relay had yet to deliver what a writer could not"),
    FAILOVER("a node had yet to switch and replay after a failover"),
    MARK_LOST("a dead writer's mark had not lasted until its commit"),
    DATA_LOST("Redis had lost a lock's key");

    final String title;

    Limit(String title) {
        this.title = title;
    }
}
