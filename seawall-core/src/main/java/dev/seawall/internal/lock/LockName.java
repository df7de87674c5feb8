package dev.seawall.internal.lock;

/** A lock's name as the user gave it, and its key in Redis. */
public record LockName(String name, String key) {
    @Override
    public String toString() {
        return "lock '" + name + "'";
    }
}
