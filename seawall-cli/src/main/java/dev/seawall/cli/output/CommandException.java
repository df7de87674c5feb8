package dev.seawall.cli.output;

/** Ends a command with a message for its user. */
public final class CommandException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final int exitCode;

    public CommandException(int exitCode, String message) {
        super(message);
        this.exitCode = exitCode;
    }

    public static CommandException badInput(String message) {
        return new CommandException(Exit.BAD_INPUT, message);
    }

    public int exitCode() {
        return exitCode;
    }
}
