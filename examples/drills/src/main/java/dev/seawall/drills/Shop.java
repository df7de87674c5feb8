package dev.seawall.drills;

import java.time.Duration;

/** A price, a stock and a lock that live in Redis, and that all nodes share. */
interface Shop {
    void open(long price, long stock);

    void raisePrice(long amount);

    long price();

    /** Returns whether there was an item left to sell. */
    boolean sellOne();

    /** Runs work under the lock. */
    void underLock(Duration lease, Runnable work);
}
