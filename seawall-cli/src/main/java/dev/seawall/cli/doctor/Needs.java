package dev.seawall.cli.doctor;

/** What the application uses besides caches, which ask the least of Redis. */
public record Needs(boolean locks, boolean atomics) {
    boolean any() {
        return locks || atomics;
    }
}
