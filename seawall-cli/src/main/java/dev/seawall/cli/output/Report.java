package dev.seawall.cli.output;

/** The result of a command. It is a record, whose components are its JSON. */
public interface Report {
    void print(Page page);

    default int exitCode() {
        return Exit.OK;
    }
}
