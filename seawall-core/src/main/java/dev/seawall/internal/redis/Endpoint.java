package dev.seawall.internal.redis;

/** Where a server listens. */
record Endpoint(String host, int port) {
    /** The store of a local node. No URI can name port 0. */
    static final Endpoint IN_PROCESS = new Endpoint("in-process", 0);

    /** Reads {@code host:port}. Redis leaves the host out when it is the one that the client already reached. */
    static Endpoint parse(String text, Endpoint asked) {
        int colon = text.lastIndexOf(':');
        return new Endpoint(
                colon == 0 ? asked.host : text.substring(0, colon), Integer.parseInt(text.substring(colon + 1)));
    }

    @Override
    public String toString() {
        return host + ":" + port;
    }
}
