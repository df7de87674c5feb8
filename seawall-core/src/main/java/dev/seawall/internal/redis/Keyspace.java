package dev.seawall.internal.redis;

/** The names of one namespace's keys in Redis. Seawall's own keys have an empty cache name, which no cache can have. */
public final class Keyspace {
    private static final int MAX_NAME_LENGTH = 200;

    private final String namespace;
    private final String prefix;

    public Keyspace(String namespace) {
        prefix = escape("namespace", namespace) + ":";
        this.namespace = namespace;
    }

    public String namespace() {
        return namespace;
    }

    /** Returns what the keys of a cache's entries start with. */
    public String prefixOf(String cache) {
        return prefix + escape("cache name", cache) + ":";
    }

    /** Returns what the keys of a cache's filter start with. */
    public String filterPrefixOf(String cache) {
        return prefix + ":filter:" + escape("cache name", cache) + ":";
    }

    public String tag(String name) {
        return prefix + ":tag:" + escape("tag", name);
    }

    /** In the slot of the generations, so that writes of tags depend on no shard that reads could do without. */
    public String tagWrites() {
        return prefix + ":tag-writes:{" + generations() + "}";
    }

    public String lock(String name) {
        return prefix + ":lock:" + last("lock name", name);
    }

    public String atomicValue(String name) {
        return prefix + ":atomic:" + last("name", name);
    }

    public String updateQueue(String name) {
        return prefix + ":updates:" + last("name", name);
    }

    /** The braces let another key share its Cluster slot. */
    public String counter(String name) {
        return prefix + ":counter:{" + last("counter name", name) + "}";
    }

    /** A name that no other follows can keep its colons. */
    private static String last(String what, String name) {
        return escape(what, name).replace("%3A", ":");
    }

    /** Returns what the keys start with that the handshake names. None of them ever exists. */
    public String probePrefix() {
        return prefix + ":probe:";
    }

    public String generations() {
        return prefix + ":generations";
    }

    public String members() {
        return prefix + ":members";
    }

    /** Returns whether a key is a lock, or one of the two hashes, whose loss would cost more than a miss. */
    static boolean isEssential(String key) {
        int name = key.indexOf(':');
        return key.startsWith("::lock:", name)
                || key.startsWith("::generations", name)
                || key.startsWith("::members", name);
    }

    /** Colons would let two names share a key, and braces would put a whole cache in one Cluster slot. */
    private static String escape(String what, String name) {
        checkName(what, name);
        return name.replace("%", "%25").replace(":", "%3A").replace("{", "%7B").replace("}", "%7D");
    }

    /** Throws {@link IllegalArgumentException} unless a namespace, a cache, a tag or a lock can have the name. */
    public static void checkName(String what, String name) {
        if (name == null || name.isBlank()) {
            throw new IllegalArgumentException("The " + what + " is empty. Give it a name, such as \"products\".");
        }
        if (name.length() > MAX_NAME_LENGTH) {
            throw new IllegalArgumentException(
                    "The " + what + " has " + name.length() + " characters. Use at most " + MAX_NAME_LENGTH + ".");
        }
        if (name.codePoints().anyMatch(c -> Character.isISOControl(c) || Character.getType(c) == Character.SURROGATE)) {
            throw new IllegalArgumentException(
                    "The " + what + " has a control character or a lone surrogate. Use printable text.");
        }
    }
}
