package dev.seawall.testkit;

import static java.util.Comparator.comparingInt;

import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/** The cluster as one server's {@code CLUSTER NODES} describes it. Servers that agree have equal views. */
record ClusterView(List<Node> nodes) {
    private static final int FIRST_SLOT_FIELD = 8;

    /** {@code sound} is false for a node that is suspected, failed or still being introduced. */
    record Node(String id, int port, boolean primary, boolean sound, String primaryId, String epoch, BitSet slots) {}

    static ClusterView of(RedisServer server) {
        return new ClusterView(server.text("CLUSTER", "NODES")
                .lines()
                .map(ClusterView::parse)
                .sorted(comparingInt(Node::port))
                .toList());
    }

    Optional<Node> node(RedisServer server) {
        return nodes.stream().filter(node -> node.port() == server.port()).findFirst();
    }

    Optional<Node> ownerOf(int slot) {
        return nodes.stream().filter(node -> node.slots().get(slot)).findFirst();
    }

    // <id> <ip:port@bus> <flags> <primary> <ping> <pong> <epoch> <link> <slot or range>...
    private static Node parse(String line) {
        String[] fields = line.split(" ", -1);
        int port = Integer.parseInt(fields[1].replaceFirst(".*?:(\\d+)@.*", "$1"));
        String flags = fields[2].replace("myself,", "");
        boolean primary = flags.startsWith("master");
        BitSet slots = new BitSet();
        for (int i = FIRST_SLOT_FIELD; i < fields.length; i++) {
            // A migration, in brackets, is known only to its two ends.
            if (!fields[i].startsWith("[")) {
                String[] ends = fields[i].split("-", -1);
                slots.set(Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1]) + 1);
            }
        }
        boolean sound = flags.equals("master") || flags.equals("slave");
        return new Node(fields[0], port, primary, sound, fields[3], slots.isEmpty() ? "" : fields[6], slots);
    }
}
