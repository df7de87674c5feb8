package dev.seawall.cli.doctor;

/** What the application uses besides caches, which have the fewest requirements. */
public record Features(boolean locks, boolean atomics) {
    boolean any() {
        return locks || atomics;
    }
}
