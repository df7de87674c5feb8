package dev.seawall.chaos.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;

/** Appends one process's part of a history. Nothing is buffered, so what it was given outlasts a {@code SIGKILL}. */
public final class Recorder implements AutoCloseable {
    /** The number under which the schedule records. Nodes count from 1. */
    public static final int SCHEDULE = 0;

    static final String EVENTS = ".v1.events";
    static final String READS = ".v1.reads";

    private final OutputStream events;
    private final OutputStream reads;

    public Recorder(Path directory, int node) throws IOException {
        events = new FileOutputStream(directory.resolve(node + EVENTS).toFile(), /* append= */ true);
        reads = new FileOutputStream(directory.resolve(node + READS).toFile(), /* append= */ true);
    }

    public void record(Event event) {
        append(events, (EventLine.format(event) + "\n").getBytes(UTF_8));
    }

    public void record(List<Read> batch) {
        ByteBuffer buffer = ByteBuffer.allocate(batch.size() * Read.BYTES);
        batch.forEach(read -> read.writeTo(buffer));
        append(reads, buffer.array());
    }

    private static void append(OutputStream file, byte[] bytes) {
        try {
            file.write(bytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() throws IOException {
        events.close();
        reads.close();
    }
}
