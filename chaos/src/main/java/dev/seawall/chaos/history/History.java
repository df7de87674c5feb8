package dev.seawall.chaos.history;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** What happened in a run, in no particular order. The events are in memory, and the reads are streamed. */
public record History(List<Event> events, Reads reads) {
    /** The reads, which can be gone through more than once. */
    @FunctionalInterface
    public interface Reads {
        void forEach(Consumer<Read> action);
    }

    /** Opens what {@link Recorder}s wrote. A record that a kill cut short is left out. */
    public static History in(Path directory) throws IOException {
        List<Event> events = new ArrayList<>();
        for (Path file : filesOf(directory, Recorder.EVENTS)) {
            String text = Files.readString(file);
            text.substring(0, text.lastIndexOf('\n') + 1)
                    .lines()
                    .map(EventLine::parse)
                    .forEach(events::add);
        }
        if (events.isEmpty()) {
            throw new IllegalArgumentException("There is no history in " + directory);
        }
        List<Path> readFiles = filesOf(directory, Recorder.READS);
        return new History(events, action -> readFiles.forEach(file -> stream(file, action)));
    }

    public <T extends Event> Stream<T> all(Class<T> type) {
        return events.stream().filter(type::isInstance).map(type::cast);
    }

    private static List<Path> filesOf(Path directory, String suffix) throws IOException {
        try (Stream<Path> files = Files.list(directory)) {
            return files.filter(file -> file.toString().endsWith(suffix))
                    .sorted()
                    .toList();
        }
    }

    private static void stream(Path file, Consumer<Read> action) {
        int node = Integer.parseInt(file.getFileName().toString().replace(Recorder.READS, ""));
        ByteBuffer buffer = ByteBuffer.allocate(1 << 16);
        try (FileChannel channel = FileChannel.open(file)) {
            while (channel.read(buffer) >= 0) {
                buffer.flip();
                while (buffer.remaining() >= Read.BYTES) {
                    action.accept(Read.readFrom(node, buffer));
                }
                buffer.compact();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
