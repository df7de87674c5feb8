package dev.seawall;

/**
 * The position of the kill switch, from the mildest to the strictest. A cache runs in the stricter of the fleet's mode and its
 * own. In every mode, loads pass the gate and writes invalidate.
 *
 * @see Seawall#setFleetMode
 * @see Seawall#setCacheMode
 */
public enum Mode {
    /** The cache answers what it can. */
    NORMAL,
    /** The loader answers every read. Redis is filled as usual, and what it would have answered is compared. */
    SHADOW,
    /** The loader answers every read, and no read asks Redis. */
    BYPASS;

    /** Returns the stricter of this mode and the other. */
    public Mode orStricter(Mode other) {
        return compareTo(other) >= 0 ? this : other;
    }
}
