package dev.seawall.cli.output;

/** The result of a command. It is a record, whose components are its JSON. */
public interface Report {
    void print(Printer out);

    default int exitCode() {
        return Exit.OK;
    }
}
