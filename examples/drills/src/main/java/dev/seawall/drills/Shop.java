package dev.seawall.drills;

/** A price and a stock that live in Redis, and that all nodes change. */
interface Shop {
    void open(long price, long stock);

    void raisePrice(long amount);

    long price();

    /** Returns whether there was an item left to sell. */
    boolean sellOne();
}
