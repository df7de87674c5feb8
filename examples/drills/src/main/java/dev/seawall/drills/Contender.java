package dev.seawall.drills;

/** The two ways to cache that the demo compares. */
enum Contender {
    CACHE_ASIDE("cache-aside"),
    SEAWALL("Seawall");

    private final String label;

    Contender(String label) {
        this.label = label;
    }

    String label() {
        return label;
    }

    Node start(Wiring wiring) {
        return switch (this) {
            case CACHE_ASIDE -> new CacheAsideNode(wiring);
            case SEAWALL -> new SeawallNode(wiring);
        };
    }
}
