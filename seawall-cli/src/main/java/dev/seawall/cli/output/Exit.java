package dev.seawall.cli.output;

/** The exit codes. */
public final class Exit {
    public static final int OK = 0;
    public static final int FINDINGS = 1;
    public static final int BAD_INPUT = 2;
    public static final int NO_REDIS = 3;
    public static final int NO_SUCH_NAME = 4;
    public static final int BUG = 70;

    private Exit() {}
}
