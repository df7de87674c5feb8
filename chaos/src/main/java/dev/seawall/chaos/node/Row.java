package dev.seawall.chaos.node;

/**
 * The cached value.
 *
 * @param origin the write that made this version
 * @param load the load that read it
 */
public record Row(int key, int version, long origin, long load) {}
