package dev.seawall.spring.internal.cache;

/** Lets Seawall use the application's blocking connections without taking its own deletes for evictions. */
public final class Unobserved {
    private static final ThreadLocal<Boolean> running = new ThreadLocal<>();

    private Unobserved() {}

    public static void run(Runnable commands) {
        running.set(true);
        try {
            commands.run();
        } finally {
            running.remove();
        }
    }

    public static boolean isRunning() {
        return running.get() != null;
    }
}
